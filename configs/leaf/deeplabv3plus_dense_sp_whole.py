# The paper's "not based on YOLOv8m": trained on whole photos, and run without a detector.
_base_ = ["deeplabv3plus_dense_sp.py"]

train_dataloader = dict(dataset=dict(margin=None))
