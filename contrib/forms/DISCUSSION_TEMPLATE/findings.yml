body:
  - type: textarea
    id: finding
    attributes:
      label: Finding
      description: What is wrong, in a sentence or two.
    validations:
      required: true
  - type: dropdown
    id: severity
    attributes:
      label: Severity
      options:
        - Critical
        - High
        - Medium
        - Low
    validations:
      required: true
  - type: dropdown
    id: kind
    attributes:
      label: Kind
      options:
        - Security
        - Dependency
        - Code quality
        - Other
    validations:
      required: true
  - type: input
    id: location
    attributes:
      label: Location
      description: A file and line, a service or a URL.
  - type: textarea
    id: evidence
    attributes:
      label: Evidence
      description: How to see it. Leave credentials out.
