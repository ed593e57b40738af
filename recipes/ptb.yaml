# rnnsuite train lm --config recipes/ptb.yaml --data ptb
# The Penn Treebank (Marcus et al., 1993), as Tomáš Mikolov prepared it.
app: lm
epochs: 8
seed: 0
learning_rate: 0.006
weight_decay: 0.15
model:
  unit: words
  embedding_size: 200
  hidden_size: 400
  dropout: 0.2
  word_dropout: 0.05
loader:
  steps: 35
