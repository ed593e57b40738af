# python recipes/pretrained/entities.py CORPORA NLTK_CORPORA entities
# rnnsuite train ner --config recipes/ner.yaml --data entities/train.conll --dev entities/dev.conll
# The shipped model: CoNLL-2003 and tweets, with a teacher's labels for varied text.
app: ner
epochs: 10
seed: 0
learning_rate: 0.004
weight_decay: 0.05
# About as many tokens in each batch, or the short rows of tables would outweigh the prose.
batch_size: 256
model:
  vectors: hf:google-bert/bert-base-cased
  vector_size: 288
  embedding_size: 32
  character_size: 48
  hidden_size: 192
  layers: 2
  dropout: 0.25
  word_dropout: 0.07
loader:
  batch_steps: 1600
  vocabulary_size: 30000
  word_dropout: 10
  swap_entities: 0.1
trainer:
  precision: bf16-mixed
