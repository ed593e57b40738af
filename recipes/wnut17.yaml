# rnnsuite train ner --config recipes/wnut17.yaml --data wnut17
# WNUT 2017 emerging entities (Derczynski et al., 2017).
app: ner
minutes: 10
seed: 0
