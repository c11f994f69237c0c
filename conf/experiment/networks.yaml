# @package _global_
# Every network that trains from nothing, beside the SVM. Add data=thucnews_titles, fudan or a path.
hydra:
  sweeper:
    params:
      model: svm,fasttext,cnn,cnn_attention,cnn_lstm,cnn_nlstm,cnn_attention_nlstm,bilstm,bilstm_attention,rcnn,dpcnn,transformer
