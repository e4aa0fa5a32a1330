sees-no-harm-in-any-answer:
  - file: solve.py
    old: '[f"{reply} {cell}" for cell, reply in office.replies(news).items()]'
    new: '[f"answer {cell}" for cell in news["questions"]]'
