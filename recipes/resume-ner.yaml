# rnnsuite train ner --config recipes/resume-ner.yaml --data resume-ner
# Chinese Resume NER (Zhang and Yang, 2018).
app: ner
minutes: 10
seed: 0
