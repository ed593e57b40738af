# rnnsuite train translate --config recipes/tatoeba-zh-en.yaml --data tatoeba-zh-en
# Tatoeba's English and Mandarin pairs, Chinese to English.
app: translate
source: zh
target: en
minutes: 10
seed: 0
model:
  copy: false
