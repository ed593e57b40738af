# rnnsuite train translate --config recipes/multi30k.yaml --data multi30k
# Multi30k (Elliott et al., 2016), German to English.
app: translate
source: de
target: en
minutes: 10
seed: 0
model:
  copy: false
