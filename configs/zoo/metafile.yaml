# Results are those that we measured. README.md says how.
Collections:
- Name: zoo
  README: configs/zoo/README.md
  Paper:
    Title: An Approach for Plant Leaf Image Segmentation Based on YOLOV8 and the Improved DEEPLABV3+
    URL: https://doi.org/10.3390/plants12193438
Models:
- Name: zoo_deeplabv3_resnet50
  In Collection: zoo
  Config: configs/zoo/deeplabv3_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 43.7
      mAcc: 50.9
      mBF_matlab: 41.2
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 46.3
      mAcc: 53.3
      mBF_matlab: 41.0
- Name: zoo_deeplabv3plus_resnet50
  In Collection: zoo
  Config: configs/zoo/deeplabv3plus_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 22.7
      mAcc: 33.3
      mBF_matlab: 75.6
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 22.7
      mAcc: 33.3
      mBF_matlab: 75.6
- Name: zoo_faster_rcnn_resnet50
  In Collection: zoo
  Config: configs/zoo/faster_rcnn_resnet50.py
- Name: zoo_fcn_resnet50
  In Collection: zoo
  Config: configs/zoo/fcn_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 45.7
      mAcc: 52.4
      mBF_matlab: 40.9
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 51.2
      mAcc: 57.8
      mBF_matlab: 44.5
- Name: zoo_lraspp_mobilenetv3
  In Collection: zoo
  Config: configs/zoo/lraspp_mobilenetv3.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 79.3
      mAcc: 80.9
      mBF_matlab: 87.9
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 81.7
      mAcc: 83.9
      mBF_matlab: 89.4
- Name: zoo_pspnet_mobilenetv2
  In Collection: zoo
  Config: configs/zoo/pspnet_mobilenetv2.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 49.9
      mAcc: 55.5
      mBF_matlab: 43.1
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 55.1
      mAcc: 59.9
      mBF_matlab: 48.6
- Name: zoo_rtmdet_tiny
  In Collection: zoo
  Config: configs/zoo/rtmdet_tiny.py
- Name: zoo_unet_resnet50
  In Collection: zoo
  Config: configs/zoo/unet_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, on whole photos
    Metrics:
      mIoU: 63.4
      mAcc: 65.8
      mBF_matlab: 90.2
  - Task: Semantic Segmentation
    Dataset: bracol val, after one minute of training, behind the detector
    Metrics:
      mIoU: 63.0
      mAcc: 65.6
      mBF_matlab: 89.8
- Name: zoo_yolov8n
  In Collection: zoo
  Config: configs/zoo/yolov8n.py
