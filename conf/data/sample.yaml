defaults: [custom, _self_]

name: sample
sample: headlines.tsv
note: The bundled headlines are a model-written, model-labelled sample, not a benchmark.
