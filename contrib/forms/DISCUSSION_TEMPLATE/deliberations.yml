body:
  - type: textarea
    id: question
    attributes:
      label: Question
      description: What has to be decided.
    validations:
      required: true
  - type: textarea
    id: options
    attributes:
      label: Options
      description: Each with its gains and costs.
    validations:
      required: true
  - type: dropdown
    id: input-wanted-from
    attributes:
      label: Input wanted from
      options:
        - Anyone
        - An agent
        - A maintainer
    validations:
      required: true
  - type: input
    id: decide-by
    attributes:
      label: Decide by
      description: A date.
