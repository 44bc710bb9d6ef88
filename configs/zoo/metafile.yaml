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
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 94.1
      mAcc: 96.6
      mBF_matlab: 76.9
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 92.3
      mAcc: 96.1
      mBF_matlab: 80.0
- Name: zoo_deeplabv3plus_resnet50
  In Collection: zoo
  Config: configs/zoo/deeplabv3plus_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 96.2
      mAcc: 98.0
      mBF_matlab: 91.2
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 93.0
      mAcc: 96.5
      mBF_matlab: 90.9
- Name: zoo_faster_rcnn_resnet50
  In Collection: zoo
  Config: configs/zoo/faster_rcnn_resnet50.py
- Name: zoo_fcn_resnet50
  In Collection: zoo
  Config: configs/zoo/fcn_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 93.7
      mAcc: 96.5
      mBF_matlab: 75.6
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 91.3
      mAcc: 95.3
      mBF_matlab: 80.7
- Name: zoo_lraspp_mobilenetv3
  In Collection: zoo
  Config: configs/zoo/lraspp_mobilenetv3.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 93.1
      mAcc: 97.1
      mBF_matlab: 84.1
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 93.7
      mAcc: 97.4
      mBF_matlab: 86.1
- Name: zoo_pspnet_mobilenetv2
  In Collection: zoo
  Config: configs/zoo/pspnet_mobilenetv2.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 92.6
      mAcc: 96.0
      mBF_matlab: 70.3
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 91.8
      mAcc: 95.3
      mBF_matlab: 76.9
- Name: zoo_rtmdet_tiny
  In Collection: zoo
  Config: configs/zoo/rtmdet_tiny.py
- Name: zoo_unet_resnet50
  In Collection: zoo
  Config: configs/zoo/unet_resnet50.py
  Results:
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, on whole photos
    Metrics:
      mIoU: 35.5
      mAcc: 48.4
      mBF_matlab: 95.9
  - Task: Semantic Segmentation
    Dataset: medplant val, after 1200 steps, behind the detector
    Metrics:
      mIoU: 69.6
      mAcc: 79.8
      mBF_matlab: 94.1
- Name: zoo_yolov8n
  In Collection: zoo
  Config: configs/zoo/yolov8n.py
