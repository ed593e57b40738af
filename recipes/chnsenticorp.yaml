# rnnsuite train sentiment --config recipes/chnsenticorp.yaml --data chnsenticorp
# ChnSentiCorp (Songbo Tan): Chinese reviews of hotels, laptops and books.
app: sentiment
minutes: 10
seed: 0
