# python recipes/prepare.py english-speech CORPORA prepared/english
# rnnsuite train speech --config recipes/speech-english.yaml --data prepared/english
# The shipped model for open English. Most clips are learned only with noise or echo, since clean ones come easily.
app: speech
epochs: 6
seed: 0
batch_size: 8
learning_rate: 0.003
average_weights: true
model:
  encoder: english
  hidden_size: 192
  ngram: 6
  ngram_text: prepared/english/sentences.txt
loader:
  clean_share: 0.1
