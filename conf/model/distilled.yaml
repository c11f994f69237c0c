# @package _global_
# The teacher labels the texts of data.unlabelled, and the student learns from them.
defaults:
  # For a teacher or a student that has an encoder.
  - override /features: embeddings

model:
  _target_: wenbench.models.distilled.Distilled
  teacher: svm_bert
  student: svm
  keep: 0.85  # of the texts that the teacher gives a class, the share that it is surest of
