# @package _global_
# The SVM, naive Bayes and the CNNs over 3 seeds. Add data=thucnews_titles, fudan, sogou or a path.
split:
  folds: null

hydra:
  sweeper:
    params:
      model: svm,nb,weighted_nb,cnn,cnn_attention,cnn_nlstm
      seed: 0,1,2
