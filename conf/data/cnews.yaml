defaults: [custom, _self_]

name: cnews
encoding: utf-8
local: cnews
source: Get cnews.train.txt, cnews.val.txt and cnews.test.txt by way of https://github.com/gaussic/text-classification-cnn-rnn
note: cnews is part of THUCNews, by Tsinghua University's NLP lab. It is free for research; commercial use needs their licence.
