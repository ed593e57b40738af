# python recipes/pretrained/opinions.py sentiment CORPORA NLTK_CORPORA opinions
# The shipped model with two labels. It goes on from sentiment-3, with film reviews and tweets besides.
app: sentiment
rename: [0=negative, 1=positive]
epochs: 6
seed: 0
batch_size: 128
learning_rate: 0.002
weight_decay: 0.05
loader:
  vocabulary_size: 4000
  word_dropout: 10
trainer:
  precision: bf16-mixed
