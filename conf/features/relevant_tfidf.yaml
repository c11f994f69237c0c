# TF-IDF, with more weight on the terms that tell the classes apart.
defaults: [tfidf, _self_]

relevance: 0.5
