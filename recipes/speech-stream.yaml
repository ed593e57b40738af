# rnnsuite train speech --config recipes/speech-stream.yaml --data an4
# The shipped model that streams: CMU AN4 (Acero, 1993), with seven of its training speakers as dev.
app: speech
epochs: 130
seed: 0
batch_size: 12
learning_rate: 0.004
weight_decay: 0.05
average_weights: true
model:
  bidirectional: false
  hidden_size: 192
  layers: 3
  dropout: 0.15
  ngram: 7
trainer:
  check_val_every_n_epoch: 10
