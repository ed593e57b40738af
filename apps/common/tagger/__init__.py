"""The BiLSTM-CRF tagger of ner, pos and segment."""
