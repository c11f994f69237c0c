defaults: [custom, _self_]

# No encoding is stated: the originals are GBK, and many copies are UTF-8.
name: sogou
local: sogou
source: Get SogouC (code-named folders with ClassList.txt) or a SogouCS or SogouCA .dat dump, by Sogou Labs; https://github.com/lining0806/Naive-Bayes-Classifier has a sample
note: The Sogou corpora are by Sogou Labs, under the Sogou Lab data licence.
