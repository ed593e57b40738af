# rnnsuite train sentiment --config recipes/sst2.yaml --data sst2
# The binary Stanford Sentiment Treebank (Socher et al., 2013): its sentences, without the phrases.
app: sentiment
seed: 0
