# rnnsuite train sentiment --config recipes/chnsenticorp.yaml --data chnsenticorp
# ChnSentiCorp (Songbo Tan): Chinese reviews of hotels, laptops and books.
app: sentiment
seed: 0
