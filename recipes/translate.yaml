# rnnsuite train translate --config recipes/translate.yaml --data multi30k
# The shipped model: Multi30k (Elliott et al., 2016), German to English.
app: translate
source: de
target: en
epochs: 15
seed: 0
learning_rate: 0.004
weight_decay: 0.08
average_weights: true
model:
  copy: false
  dropout: 0.2
  word_dropout: 0.08
