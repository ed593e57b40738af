# rnnsuite train speech --config recipes/fsdd.yaml --data fsdd
# The Free Spoken Digit Dataset (Zohar Jackson and contributors).
app: speech
minutes: 10
seed: 0
