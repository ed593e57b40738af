"""The image encoder of caption and vqa."""
