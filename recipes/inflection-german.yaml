# rnnsuite train translate --config recipes/inflection-german.yaml --data inflection/german
# A German word and its features to its form, from CoNLL-SIGMORPHON 2017 (Cotterell et al., 2017).
app: translate
source: ["1", "3"]
target: "2"
minutes: 5
seed: 0
