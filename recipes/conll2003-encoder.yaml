# rnnsuite train ner --config recipes/conll2003-encoder.yaml --data conll2003
# CoNLL-2003, English (Tjong Kim Sang and De Meulder, 2003), on a frozen encoder.
app: ner
seed: 0
model:
  encoder: cased
