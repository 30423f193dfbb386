openapi: 3.0.3
info:
  title: framegate collector
  version: "1"
  description: >-
    Every route, with its parameters and the scope that it needs (x-scope). In a public project a
    route of the scope read needs no token, unless x-never-public says so. api.md describes the
    members of each body.
  license: { name: MIT }
security: [{ token: [] }]
paths:
  /:
    get:
      summary: The dashboard
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /app.js:
    get:
      summary: The dashboard
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /app.css:
    get:
      summary: The dashboard
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /healthz:
    get:
      summary: 200 if the database answers
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /readyz:
    get:
      summary: 200 if uploads can be stored
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      summary: Prometheus metrics
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/caller:
    get:
      summary: The scope, name and project of the token
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects:
    get:
      summary: The projects that the caller may read
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: One project
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Create or change a project
      x-scope: admin
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/size:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: How much the project stores
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/expiry:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: What periods of retention would delete now
      x-scope: admin
      parameters:
        - { name: keep_raw_days, in: query, schema: { type: integer } }
        - { name: keep_pull_request_days, in: query, schema: { type: integer } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tokens:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: List tokens
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Make a token
      x-scope: admin
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tokens/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    delete:
      summary: Revoke a token
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/webhook:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: The webhook
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Set the webhook
      x-scope: admin
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Remove the webhook
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/webhook/test:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Send the webhook a test message
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: List steps and drift in history
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: state, in: query, schema: { type: string } }
        - { name: direction, in: query, schema: { type: string } }
        - { name: owner, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One finding
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings/{id}/mark:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    put:
      summary: Mark a finding
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: List what is measured
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/series:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: A track's blocks and counters
      x-scope: read
      parameters:
        - { name: branch, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/trend:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One figure over commits
      x-scope: read
      parameters:
        - { name: branch, in: query, schema: { type: string } }
        - { name: block, in: query, schema: { type: string } }
        - { name: counter, in: query, schema: { type: string } }
        - { name: around, in: query, schema: { type: string } }
        - { name: details, in: query, schema: { type: boolean } }
        - { name: metric, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/sparklines:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Every series at a few commits
      x-scope: read
      parameters:
        - { name: branch, in: query, schema: { type: string } }
        - { name: metric, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: around, in: query, schema: { type: string } }
        - { name: from, in: query, schema: { type: string } }
        - { name: to, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/badge.svg:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: A badge for a README
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/overview:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: Where each track stands
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/pins:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: The releases that tracks are held against
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/reference:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: What to measure a commit of history against
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Store runs; history and ancestry need write
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Bytes" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List submissions
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: kind, in: query, schema: { type: string } }
        - { name: branch, in: query, schema: { type: string } }
        - { name: pull_request, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One submission with its figures
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Withdraw a submission
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's .fgrun file
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/comparison:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Compare with another submission, and store nothing
      x-scope: read
      parameters:
        - { name: base, in: query, schema: { type: string } }
        - { name: times, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/curve:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Frame times through all runs
      x-scope: read
      parameters:
        - { name: warmup, in: query, schema: { type: integer } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/overview:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's summary
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/activity:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's counters and log
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/frames/{frame}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
      - { $ref: "#/components/parameters/frame" }
    get:
      summary: One frame
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/live/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    put:
      summary: Replace the snapshot of a run in progress
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: That snapshot
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/live:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: List runs in progress
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/checks:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Compare a submission with its baseline
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/comparisons:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Store the result of two paired submissions, or compare them
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List comparisons
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: verdict, in: query, schema: { type: string } }
        - { name: submission, in: query, schema: { type: string } }
        - { name: pull_request, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/comparisons/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One comparison with its result
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/builds:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Make and store a table of builds
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List tables of builds
      x-scope: read
      parameters:
        - { name: kind, in: query, schema: { enum: [any, profile_check] } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/builds/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One table of builds
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/missing:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Which files the archive lacks
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/files/{path}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/path" }
    put:
      summary: Store a file by its SHA-256
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Bytes" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: An archived file
      x-scope: read
      x-never-public: true
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Archive a build
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List archives
      x-scope: read
      x-never-public: true
      parameters:
        - { name: commit, in: query, schema: { type: string } }
        - { name: variant, in: query, schema: { type: string } }
        - { name: identity, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/profiles:
    parameters:
      - { $ref: "#/components/parameters/project" }
    get:
      summary: List stored profiles
      x-scope: read
      x-never-public: true
      parameters:
        - { name: commit, in: query, schema: { type: string } }
        - { name: variant, in: query, schema: { type: string } }
        - { name: identity, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    delete:
      summary: Remove an archive
      x-scope: admin
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: One archive
      x-scope: read
      x-never-public: true
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /symbols/{project}/{path}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/path" }
    get:
      summary: A file, by the path that a debugger asks for
      x-scope: read
      x-never-public: true
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/acceptances:
    parameters:
      - { $ref: "#/components/parameters/project" }
    post:
      summary: Record a deliberate regression
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List acceptances
      x-scope: read
      parameters:
        - { name: pull_request, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: before, in: query, schema: { type: string } }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/noise:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { name: benchmark, in: query, schema: { type: string } }
      - { name: variant, in: query, schema: { type: string } }
      - { name: machine, in: query, schema: { type: string } }
    get:
      summary: How far a benchmark's pairs have differed
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Replace that
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Json" }
      responses:
        2XX: { $ref: "#/components/responses/Json" }
        default: { $ref: "#/components/responses/Error" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    project: { name: project, in: path, required: true, schema: { type: string } }
    id: { name: id, in: path, required: true, schema: { type: string } }
    number: { name: number, in: path, required: true, schema: { type: integer } }
    frame: { name: frame, in: path, required: true, schema: { type: integer } }
    path: { name: path, in: path, required: true, schema: { type: string } }
  requestBodies:
    Json: { required: true, content: { application/json: { schema: { type: object } } } }
    Bytes:
      required: true
      content: { application/octet-stream: { schema: { type: string, format: binary } } }
  responses:
    Json: { description: Success, content: { application/json: { schema: { type: object } } } }
    Text: { description: Success, content: { text/*: { schema: { type: string } } } }
    Bytes: { description: A file, content: { "*/*": { schema: { type: string, format: binary } } } }
    Error:
      description: Nothing was stored. After a 503, try again as Retry-After says.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [code, message]
                properties: { code: { type: string }, message: { type: string } }
