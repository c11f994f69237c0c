defaults: [custom, _self_]

name: thucnews
encoding: utf-8
local: THUCNews
source: Get THUCNews.zip from http://thuctc.thunlp.org and unpack it
note: THUCNews is by Tsinghua University's NLP lab. It is free for research; commercial use needs their licence.
