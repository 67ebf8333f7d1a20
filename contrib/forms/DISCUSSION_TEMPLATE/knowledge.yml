body:
  - type: textarea
    id: summary
    attributes:
      label: Summary
      description: The fact, in a sentence. Agents recall the first 100 characters.
    validations:
      required: true
  - type: dropdown
    id: status
    attributes:
      label: Status
      options:
        - Current
        - Needs review
        - Deprecated
    validations:
      required: true
  - type: textarea
    id: details
    attributes:
      label: Details
      description: All that a newcomer needs.
    validations:
      required: true
  - type: textarea
    id: sources
    attributes:
      label: Sources
      description: Where it can be checked.
