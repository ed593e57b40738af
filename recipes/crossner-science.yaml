# rnnsuite train ner --config recipes/crossner-science.yaml --data crossner/science
# CrossNER (Liu et al., 2021): 200 training sentences about science, with 17 entity types, on a frozen encoder.
app: ner
seed: 0
model:
  encoder: cased
