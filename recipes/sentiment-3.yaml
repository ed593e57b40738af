# python recipes/pretrained/opinions.py sentiment-3 CORPORA NLTK_CORPORA opinions
# The shipped model with a neutral label. All that it learns from allows commercial use.
app: sentiment
epochs: 8
seed: 0
batch_size: 128
weight_decay: 0.05
model:
  vectors: hf:google-bert/bert-base-uncased
  vector_size: 288
  embedding_size: 32
  pair_size: 16
  hidden_size: 192
  layers: 2
  dropout: 0.25
  # On so much text, the regressions would only make the file larger.
  linear: false
loader:
  vocabulary_size: 24000
  word_dropout: 10
trainer:
  precision: bf16-mixed
