# rnnsuite train translate --config recipes/tatoeba-en-zh.yaml --data tatoeba-zh-en
# Tatoeba's English and Mandarin pairs, English to Chinese.
app: translate
source: en
target: zh
minutes: 10
seed: 0
model:
  copy: false
