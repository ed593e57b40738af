# rnnsuite train speech --config recipes/mboshi.yaml --data mboshi-1h
# A new language from an hour: Mboshi (Godard et al., 2018). Encoding comes on top of these minutes.
app: speech
minutes: 8
model:
  encoder: multilingual
