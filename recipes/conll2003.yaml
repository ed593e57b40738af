# rnnsuite train ner --config recipes/conll2003.yaml --data conll2003
# CoNLL-2003, English (Tjong Kim Sang and De Meulder, 2003).
app: ner
minutes: 5
seed: 0
