# rnnsuite train tree --config recipes/sst-trees.yaml --data sst-trees
# The Stanford Sentiment Treebank (Socher et al., 2013), with five classes.
app: tree
epochs: 8
seed: 0
model:
  vectors: hf:google-bert/bert-base-uncased
  vector_size: 256
  embedding_size: 32
  hidden_size: 128
  dropout: 0.35
loader:
  word_dropout: 10
