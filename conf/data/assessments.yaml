defaults: [custom, _self_]

name: assessments
sample: assessments.csv
note: These security-assessment records are a model-written, model-labelled sample, not a benchmark.
where_they_fit:
  text: [测评项, 结果记录]
  label: 符合情况
  scores: {符合: 1, 部分符合: 0.5, 不符合: 0}
