# rnnsuite train speech --config recipes/mboshi.yaml --data mboshi-1h
# A new language from an hour: Mboshi (Godard et al., 2018).
app: speech
model:
  encoder: multilingual
