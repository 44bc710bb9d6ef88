# The leaf paper's data and schedule, for any segmenter.
_base_ = ["datasets/leaf_crops.py", "schedules/leaf_200e.py", "segmenter_runtime.py"]

train_dataloader = dict(drop_last=True)  # heads with image pooling cannot train on a batch of one
