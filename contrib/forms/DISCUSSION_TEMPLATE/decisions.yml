body:
  - type: textarea
    id: decision
    attributes:
      label: Decision
      description: What will be done. Agents recall the first 100 characters.
    validations:
      required: true
  - type: dropdown
    id: status
    attributes:
      label: Status
      options:
        - Proposed
        - Accepted
        - Superseded
        - Deprecated
    validations:
      required: true
  - type: textarea
    id: reasons
    attributes:
      label: Reasons
      description: Why, and what else was considered.
    validations:
      required: true
  - type: textarea
    id: consequences
    attributes:
      label: Consequences
      description: What becomes easier, and what harder.
  - type: input
    id: replaces
    attributes:
      label: Replaces
      description: The discussion of an earlier decision. Set its Status to Superseded.
