body:
  - type: textarea
    id: lesson
    attributes:
      label: Lesson
      description: What to do next time. Agents recall the first 100 characters.
    validations:
      required: true
  - type: textarea
    id: what-happened
    attributes:
      label: What happened
      description: The events that taught it.
    validations:
      required: true
  - type: dropdown
    id: confidence
    attributes:
      label: Confidence
      options:
        - Seen once
        - Seen repeatedly
        - Verified
    validations:
      required: true
  - type: textarea
    id: follow-up
    attributes:
      label: Follow-up
      description: Work that this calls for, if any.
