// The two ways in which GitHub says no.

/** An entry of a GraphQL reply's `errors`. */
export class Refusal extends Error {
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

/** An HTTP status with a message. */
export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const unprocessable = (message) => new Refusal('UNPROCESSABLE', message);
export const notFound = (what) => new Refusal('NOT_FOUND', `Could not resolve to ${what}.`);
