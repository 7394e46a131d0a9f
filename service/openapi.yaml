openapi: 3.0.3
info:
  title: gnitro proving service
  version: "1"
  description: >-
    Groth16 proofs of gnark and circom circuits. A server on loopback may run with no token.
    A query parameter that is not listed here, is repeated or has another value gets 400.
    Any other path gets 404, and any other method 405 with an Allow header, each with a Problem.
    Until the process has loaded its keys, every route waits but /livez and /readyz.
  license: {name: Apache-2.0}
security:
  - token: []
  - {}

paths:
  /v1/circuits:
    get:
      operationId: listCircuits
      summary: List the circuits, their queues and the limits
      responses:
        "200":
          description: The circuits, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Circuits"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/circuits/{name}/prove:
    post:
      operationId: prove
      summary: Prove, and wait
      description: Closing the connection deletes the job.
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/HashToField"
        - $ref: "#/components/parameters/Format"
      requestBody: {$ref: "#/components/requestBodies/Witness"}
      responses:
        "200": {$ref: "#/components/responses/JobOrProof"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/UploadExpired"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/InvalidWitness"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "500": {$ref: "#/components/responses/GaveUp"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/Expired"}

  /v1/circuits/{name}/jobs:
    post:
      operationId: createJob
      summary: Queue a proof
      description: A malformed witness of under 512 KiB is refused at once. Any other bad witness fails its job, and so does a bad input.json.
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/HashToField"
        - $ref: "#/components/parameters/Format"
      requestBody: {$ref: "#/components/requestBodies/Witness"}
      responses:
        "202":
          description: The job is stored, and survives a crash.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/UploadExpired"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/InvalidWitness"}
        "429": {$ref: "#/components/responses/QueueFull"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/jobs/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getJob
      summary: Read a job
      description: As JSON, the answer is 200 in any status. 409, 422, 500 and 504 answer only a request for the binary proof.
      parameters:
        - $ref: "#/components/parameters/Format"
      responses:
        "200": {$ref: "#/components/responses/JobOrProof"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: The job has not ended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "422": {$ref: "#/components/responses/InvalidWitness"}
        "500": {$ref: "#/components/responses/GaveUp"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/Expired"}
    delete:
      operationId: deleteJob
      summary: Stop a job, and remove its witness and its result
      responses:
        "204": {description: It is gone.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: health
      summary: Tell whether the process can store and take jobs
      description: 503 says why not. NATS is out of reach, has lost a stream or a queue, or cannot write.
      security: []
      responses:
        "200": {$ref: "#/components/responses/OK"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /livez:
    get:
      operationId: liveness
      summary: Tell that the process runs
      description: It answers from the start, while keys load, and whatever the state of NATS.
      security: []
      responses:
        "200": {$ref: "#/components/responses/OK"}
        "400": {$ref: "#/components/responses/BadRequest"}

  /readyz:
    get:
      operationId: readiness
      summary: Tell whether the process should get work
      description: 503 says why not. It is still starting, has no circuit, or fails /healthz.
      security: []
      responses:
        "200": {$ref: "#/components/responses/OK"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /metrics:
    get:
      operationId: metrics
      summary: Read Prometheus metrics
      responses:
        "200":
          description: The text format.
          content:
            text/plain:
              schema: {type: string}
        "503": {$ref: "#/components/responses/Unavailable"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /openapi.yaml:
    get:
      operationId: openapi
      summary: Read this file
      responses:
        "200":
          description: This file.
          content:
            application/yaml:
              schema: {type: object}
        "503": {$ref: "#/components/responses/Unavailable"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    Name:
      name: name
      in: path
      required: true
      description: The key's file name, with no extension.
      schema: {type: string}
    HashToField:
      name: hash_to_field
      in: query
      description: >-
        For a circuit with commitments. The verifier must use the same. recursion-CURVE is for a proof that gnark's
        std/recursion/groth16 verifies inside an outer circuit on CURVE. The default is gnark, or keccak256 with a format for a contract.
      schema:
        type: string
        enum: [gnark, keccak256, sha256, recursion-bn254, recursion-bls12_381, recursion-bls12_377, recursion-bw6_761]
    Format:
      name: format
      in: query
      description: >-
        Also give the proof as the command's --format writes it. A job keeps the format that it was posted with, for requests that
        name none. calldata, json and snarkjs-calldata are for a contract. A format that cannot hold the proof gets 400.
      schema: {$ref: "#/components/schemas/Format"}

  headers:
    Location:
      description: The job's path.
      schema: {type: string}

  requestBodies:
    Witness:
      required: true
      description: The full witness, of at most its circuit's max_body_bytes. Its form is told from its content, and not from Content-Type.
      content:
        application/octet-stream:
          schema: {type: string, format: binary, description: "gnark's binary witness, or a .wtns file."}
        application/json:
          schema:
            oneOf:
              - {type: object, additionalProperties: true, description: "The inputs by name: a gnark circuit's, or the input.json of a circom circuit with a generator."}
              - {type: array, items: {type: string}, description: Every wire of a circom circuit.}

  responses:
    OK:
      description: It is so.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    JobOrProof:
      description: The job. If the Accept header prefers application/octet-stream, the proof's file alone, which is gnark's compressed one unless there is a format.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
        application/octet-stream:
          schema: {type: string, format: binary}
    BadRequest:
      description: A query parameter is unknown, repeated or wrong, the format cannot hold the proof, or the body was cut off or too slow.
      content: &problem
        application/json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unauthorized: {description: The token is missing or wrong., content: *problem}
    Forbidden: {description: "The server has no token, and the request is for another host or from a web page.", content: *problem}
    NotFound: {description: There is no such circuit or job., content: *problem}
    UploadExpired: {description: The job's time to live ran out during its upload., content: *problem}
    TooLarge: {description: The body is over its circuit's max_body_bytes., content: *problem}
    InvalidWitness: {description: "The witness is malformed, does not satisfy the circuit, or makes its generator fail. It is not tried again.", content: *problem}
    QueueFull: {description: The circuit has too many unfinished jobs. Retry-After is set., content: *problem}
    GaveUp: {description: "Every attempt failed, or the job's witness, secret or key is gone.", content: *problem}
    Expired: {description: No worker finished the job in time., content: *problem}
    Unavailable:
      description: NATS has failed, or the server is stopping. If Location is set, the job was accepted and goes on.
      headers:
        Location: {$ref: "#/components/headers/Location"}
      content: *problem

  schemas:
    Format: {type: string, enum: [compressed, raw, snarkjs, calldata, json, snarkjs-calldata]}
    Problem:
      type: object
      description: Where a job has failed, its other members are present too.
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
    Error:
      type: object
      required: [code, message]
      properties:
        code:
          type: string
          enum: [bad_request, hung_up, unauthorized, forbidden, not_found, method_not_allowed, too_large, invalid_witness, queue_full, gave_up, unavailable, expired]
        message: {type: string, description: The cause. It holds no value of the witness.}
    Job:
      type: object
      required: [id, circuit, status, attempts, created_at, kept_until]
      properties:
        id: {type: string}
        circuit: {type: string}
        key_id: {type: string, description: "That of its circuit when the job was accepted, and so the key of its proof."}
        status: {type: string, enum: [queued, running, done, failed]}
        attempts: {type: integer, description: How often it has been started.}
        created_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        kept_until: {type: string, format: date-time, description: When the job is forgotten. It comes nearer once the job ends.}
        proof: {type: string, format: byte, description: gnark's compressed proof.}
        snarkjs_proof: {type: object, additionalProperties: true, description: "proof.json, for a circom circuit."}
        format: {$ref: "#/components/schemas/Format"}
        formatted_proof:
          description: The proof in that format, where one was asked for.
          oneOf:
            - {type: string, description: "Base64 for compressed and raw, and hexadecimal with 0x for calldata."}
            - {type: object, additionalProperties: true, description: For snarkjs and json.}
        public_inputs: {type: array, items: {type: string}, description: "In decimal. For a circom circuit, this is public.json."}
        public_witness: {type: string, format: byte, description: gnark's binary public witness.}
        timings_ms:
          type: object
          description: queue and total span two machines' clocks.
          required: [upload, queue, solve, prove, total]
          properties:
            upload: {type: number, description: "Receiving the witness, and storing it unless it stays in memory."}
            queue: {type: number, description: From then to the start of the last attempt.}
            solve: {type: number, description: "The part of prove that finds the wires, from an input.json too."}
            prove: {type: number, description: "The prover's whole call, with any wait for the card. What it does during the upload is not counted."}
            total: {type: number}
        error: {$ref: "#/components/schemas/Error"}
    Circuits:
      type: object
      required: [circuits, max_body_bytes, max_queue]
      properties:
        max_body_bytes: {type: integer, format: int64, description: The limit on any body. A circuit may have a lower one.}
        max_queue: {type: integer, description: The most unfinished jobs of one circuit.}
        circuits:
          type: array
          items:
            type: object
            required: [name, key_id, system, curve, constraints, public_inputs, secret_inputs, commitments, self_checked, generator, max_body_bytes, uploading, waiting, taken]
            properties:
              name: {type: string}
              key_id: {type: string, description: "A digest of the name and the key, which changes when the key is replaced."}
              system: {type: string, enum: [gnark, circom]}
              curve: {type: string, enum: [bn254, bls12_381, bls12_377, bw6_761]}
              constraints: {type: integer, description: "For a circom key, the size of its domain."}
              public_inputs: {type: integer}
              secret_inputs: {type: integer}
              commitments: {type: integer}
              self_checked: {type: boolean, description: Whether the file has a verifying key to check each proof against.}
              generator: {type: boolean, description: "Whether a circom circuit has a witness generator, and so takes an input.json."}
              max_body_bytes:
                type: integer
                format: int64
                description: The largest body. Unless the server's limit is lower, any witness fits, even as indented JSON in UTF-16.
              uploading: {type: integer, description: Jobs whose bodies this server is still receiving. They count towards max_queue.}
              waiting: {type: integer, description: Jobs that no worker has had yet.}
              taken: {type: integer, description: "Jobs that a worker has had, and that have not ended."}
