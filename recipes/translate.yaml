# python recipes/pretrained/german.py CORPORA prepared/german
# rnnsuite train translate --config recipes/translate.yaml --data prepared/german
# The shipped model: Tatoeba and Multi30k (Elliott et al., 2016), German to English. translate-last.yaml follows it.
app: translate
source: de
target: en
epochs: 10
seed: 0
batch_size: 128
learning_rate: 0.003
weight_decay: 0.05
average_weights: true
model:
  rare_share: 0.125
  dropout: 0.1
  word_dropout: 0.03
loader:
  vocabulary_size: 9000
  swap_names: 0.5
