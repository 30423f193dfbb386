openapi: "3.0.3"
info:
  title: framegate collector
  version: "1"
  description: >-
    Every route, with its parameters, its fields and the scope that it needs (x-scope). In a public
    project a route of the scope read needs no token, unless x-never-public says so. api.md has the
    conventions that all routes share.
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
      summary: The dashboard's script
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /app.css:
    get:
      summary: The dashboard's style sheet
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /healthz:
    get:
      summary: 200 if the database answers, else 503
      security: [{}, { token: [] }]
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Error" }
  /readyz:
    get:
      summary: 200 if uploads can be stored, else 503
      security: [{}, { token: [] }]
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      summary: Prometheus metrics; see operating.md
      security: [{}, { token: [] }]
      responses:
        2XX: { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/caller:
    get:
      summary: Whose token this is
      security: [{}, { token: [] }]
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  scope: { type: string, nullable: true }
                  name: { type: string, nullable: true }
                  project: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects:
    get:
      summary: The projects that the caller may read
      security: [{}, { token: [] }]
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  projects: { type: array, items: { $ref: "#/components/schemas/Project" } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: One project
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Project" } } }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Create a project, or change the settings that are given
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                public: { type: boolean }
                public_badges: { type: boolean }
                main_branch: { type: string }
                commit_url:
                  type: string
                  description: A web address that holds {commit}; "" removes it
                keep_raw_days: { type: integer, maximum: 36500 }
                keep_pull_request_days: { type: integer, maximum: 36500 }
                must_be_new: { type: boolean, description: "409 if the project exists" }
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Project" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/size:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: How much the project stores, without summaries and indexes
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  submissions: { type: integer }
                  raw_bytes: { type: integer }
                  frame_time_bytes: { type: integer }
                  archive_bytes: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/expiry:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: What these periods would delete now; one that is left out deletes nothing
      x-scope: admin
      parameters:
        - { name: keep_raw_days, in: query, schema: { type: integer, maximum: 36500 } }
        - { name: keep_pull_request_days, in: query, schema: { type: integer, maximum: 36500 } }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  raw_submissions: { type: integer, description: Would lose their raw frames }
                  submissions: { type: integer, description: Would be deleted }
                  comparisons: { type: integer, description: Would be deleted }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tokens:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: List tokens
      x-scope: admin
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  tokens: { type: array, items: { $ref: "#/components/schemas/Token" } }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Make a token
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, scope]
              properties:
                name: { type: string }
                scope: { $ref: "#/components/schemas/Scope" }
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Token" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tokens/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    delete:
      summary: Revoke a token
      x-scope: admin
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Token" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/webhook:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: The webhook; 404 if there is none
      x-scope: admin
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Webhook" } } }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Set where new findings are announced
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: { type: string }
                dashboard_url:
                  type: string
                  description: >-
                    The collector's address for the messages' readers. Without it they have no links
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Webhook" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Remove the webhook
      x-scope: admin
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Webhook" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/webhook/test:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Send the webhook a test message
      x-scope: admin
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  delivered: { type: boolean }
                  failure: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: List steps and drift in history, the latest found first
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: owner, in: query, schema: { type: string } }
        - { name: state, in: query, schema: { $ref: "#/components/schemas/State" } }
        - { name: direction, in: query, schema: { type: string, enum: [slower, faster, changed] } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  findings: { type: array, items: { $ref: "#/components/schemas/Finding" } }
                  next: { type: string, nullable: true }
                  pending:
                    type: array
                    items: { type: string }
                    description: Tracks with uploads that have not been searched yet
                  owners:
                    type: array
                    items: { type: string }
                    description: Of all the project's findings
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One finding
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Finding" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/findings/{id}/mark:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    put:
      summary: Mark a finding
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [state]
              properties:
                state: { $ref: "#/components/schemas/State" }
                note:
                  type: string
                  description: Up to 2,000 bytes. Without it the note stays, and "" removes it
                seen_marks:
                  type: integer
                  description: "409 if the finding has more marks by now"
                seen_size_pct:
                  type: number
                  description: "409 if the finding has outgrown this size"
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Finding" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: List what is measured
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  tracks:
                    type: array
                    items:
                      allOf:
                        - { $ref: "#/components/schemas/Track" }
                        - type: object
                          properties:
                            branches:
                              description: Those with history, the main branch first
                              type: array
                              items:
                                type: object
                                properties:
                                  name: { type: string }
                                  commits: { type: integer }
                                  adjusted: { type: boolean }
                                  latest:
                                    allOf: [{ $ref: "#/components/schemas/Submission" }]
                                    nullable: true
                                  previous:
                                    allOf: [{ $ref: "#/components/schemas/Submission" }]
                                    nullable: true
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/series:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: The blocks and counters of a track's history, without names that were renamed
      x-scope: read
      parameters:
        - { name: branch, in: query, schema: { type: string }, description: Whose renames apply }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  blocks:
                    type: array
                    items: { $ref: "#/components/schemas/Series" }
                    description: >-
                      Each before its children. The threads "(section)" and "(loading)" hold each
                      section's mean frame and each load time
                  counters: { type: array, items: { $ref: "#/components/schemas/Series" } }
                  partial: { type: boolean, description: "The limit of 20,000 names was reached" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/trend:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One figure over commits, as columns with an entry for each commit
      x-scope: read
      parameters:
        - name: block
          in: query
          schema: { type: string }
          description: An id from series. With neither block nor counter, the trend is the frame's
        - name: counter
          in: query
          schema: { type: string }
          description: An id from series. With neither block nor counter, the trend is the frame's
        - name: metric
          in: query
          schema: { type: string }
          description: >-
            For the frame: mean_ms (default), median_ms, p95_ms, p99_ms, max_ms, slowest_1pct_ms,
            hitch_pct, warmup_ms, cpu_ms, peak_memory_mib, startup_ms, shutdown_ms, gpu_memory_mib
            or adjusted_mean_ms. For a block: total_ms (default), self_ms, adjusted_total_ms or
            adjusted_self_ms. For a counter: mean
        - name: details
          in: query
          schema: { type: boolean }
          description: Add the columns subject, author and date
        - { $ref: "#/components/parameters/branch" }
        - { $ref: "#/components/parameters/commits" }
        - { $ref: "#/components/parameters/around" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  branch: { type: string }
                  metric: { type: string }
                  ordered:
                    type: boolean
                    description: False if ancestry does not connect all the commits
                  commit:
                    type: array
                    items: { type: string }
                    description: Oldest first, by ancestry
                  submission:
                    type: array
                    items: { type: string }
                    description: The newest that has a ratio to a reference, or else the newest
                  depth:
                    type: array
                    items: { type: integer }
                    description: >-
                      A revision number, or the longest way to a root. It lines up different trends
                  runs: { type: array, items: { type: integer } }
                  value:
                    type: array
                    items: { type: number, nullable: true }
                    description: >-
                      The median over the runs, or for max_ms the highest. Null where the block is
                      absent
                  low:
                    type: array
                    items: { type: number, nullable: true }
                    description: >-
                      The lowest run. For an adjusted metric, the low end of the 95% interval of the
                      frame's ratio, and null for blocks and solo points
                  high:
                    type: array
                    items: { type: number, nullable: true }
                    description: The highest run, or the high end of that interval
                  subject: { type: array, items: { type: string, nullable: true } }
                  author: { type: array, items: { type: string, nullable: true } }
                  date: { type: array, items: { type: string, format: date-time, nullable: true } }
                  marks:
                    type: array
                    items:
                      type: object
                      properties:
                        index: { type: integer }
                        changed: { type: array, items: { $ref: "#/components/schemas/Change" } }
                  gaps:
                    type: array
                    items: { type: integer }
                    description: Points that are not known to come after the one before
                  same_binary:
                    type: array
                    items: { type: integer }
                    description: >-
                      Points whose program and libraries have the hashes of the one before
                  solo:
                    type: array
                    items: { type: integer }
                    description: >-
                      Points of an adjusted metric that have only solo times, and show those
                  breaks:
                    description: Of an adjusted metric
                    type: array
                    items:
                      type: object
                      properties:
                        index: { type: integer }
                        changed: { type: array, items: { $ref: "#/components/schemas/Change" } }
                        solo_change_pct: { type: number, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/sparklines:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Every series at up to 20 commits, spread evenly
      x-scope: read
      parameters:
        - name: metric
          in: query
          schema: { type: string, enum: [total_ms, self_ms, adjusted_total_ms, adjusted_self_ms] }
          description: Of the blocks
        - name: from
          in: query
          schema: { type: string }
          description: A commit that narrows the range
        - name: to
          in: query
          schema: { type: string }
          description: A commit that narrows the range
        - { $ref: "#/components/parameters/branch" }
        - { $ref: "#/components/parameters/commits" }
        - { $ref: "#/components/parameters/around" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  commit: { type: array, items: { type: string } }
                  frame:
                    type: array
                    items: { type: number, nullable: true }
                    description: The mean frame time, adjusted if the metric is
                  series:
                    type: object
                    additionalProperties: { type: array, items: { type: number, nullable: true } }
                    description: Values by the id of each block and counter
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/tracks/{id}/badge.svg:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: The main branch's latest mean frame time, and whether it keeps its budgets
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/overview:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: Where each track's main branch stands
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  tracks:
                    type: array
                    items:
                      allOf:
                        - { $ref: "#/components/schemas/Track" }
                        - type: object
                          properties:
                            commits: { type: integer }
                            latest:
                              allOf: [{ $ref: "#/components/schemas/Submission" }]
                              nullable: true
                            recent_mean_ms:
                              type: array
                              items: { type: number, nullable: true }
                              description: Of the last 50 commits
                            recent_adjusted_mean_ms:
                              type: array
                              items: { type: number, nullable: true }
                              nullable: true
                            commits_behind:
                              type: integer
                              description: Later commits that other tracks measured
                            stopped:
                              type: boolean
                              description: >-
                                At least 5 behind, and over twice the longest gap in its last 20
                                commits
                            missing_count:
                              type: integer
                              description: >-
                                Series that it had 10 commits ago, and that the latest lacks
                            missing:
                              type: array
                              items: { $ref: "#/components/schemas/Series" }
                              maxItems: 20
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/pins:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: The releases that tracks are also compared with
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  pins:
                    type: array
                    items:
                      type: object
                      properties:
                        track: { type: string }
                        commit: { type: string }
                        created_at: { type: string, format: date-time }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/reference:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: What to measure a commit of history against
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [benchmark, commit]
              properties:
                benchmark: { type: string }
                commit: { type: string }
                variant: { type: string }
                machine: { type: string }
                former_benchmark: { type: string }
                former_variant: { type: string }
                branch: { type: string }
                ancestry: { $ref: "#/components/schemas/Ancestry" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  measured: { type: boolean, description: The commit has history already }
                  adjusted: { type: boolean, description: It needs no more measuring }
                  previous:
                    description: Its nearest adjusted ancestor, among 60 measured ones
                    type: object
                    properties:
                      commit: { type: string }
                      benchmark_version: { type: string, nullable: true }
                      overlay: { type: string, nullable: true }
                      reference: { type: string, description: The commit to measure against }
                      change_pct:
                        type: number
                        nullable: true
                        description: The ancestor against that reference
                      low_pct:
                        type: number
                        nullable: true
                        description: The ancestor against that reference
                      high_pct:
                        type: number
                        nullable: true
                        description: The ancestor against that reference
                    nullable: true
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Store runs
      description: >-
        The body is one line of JSON (the schema Upload), a line feed, and then the .fgrun files one
        after another. The kind is history unless pull_request is given, and must be paired for runs
        made in lockstep. History and ancestry need the scope write. Only history may have renames,
        former names, pinned, policy and adjustment. The reply is 201, or 200 if the same was stored
        before; runs that had expired are then restored.
      x-scope: pull_request
      requestBody: { $ref: "#/components/requestBodies/Bytes" }
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Submission" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List submissions
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: branch, in: query, schema: { type: string } }
        - { name: pull_request, in: query, schema: { type: string } }
        - { name: kind, in: query, schema: { $ref: "#/components/schemas/Kind" } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  submissions: { type: array, items: { $ref: "#/components/schemas/Submission" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One submission. Its figures are per frame, and medians over the runs
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                allOf:
                  - { $ref: "#/components/schemas/Submission" }
                  - type: object
                    properties:
                      runs:
                        type: array
                        items:
                          type: object
                          properties:
                            number: { type: integer }
                            frames: { type: integer }
                            bytes: { type: integer }
                            expired: { type: boolean }
                            frame: { $ref: "#/components/schemas/FrameFigures" }
                      blocks:
                        type: array
                        items:
                          allOf:
                            - { $ref: "#/components/schemas/Series" }
                            - { $ref: "#/components/schemas/BlockTimes" }
                      counters:
                        type: array
                        items:
                          allOf:
                            - { $ref: "#/components/schemas/Series" }
                            - type: object
                              properties:
                                mean: { type: number, nullable: true }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Withdraw a submission; see operating.md
      x-scope: admin
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Submission" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's .fgrun file; without blocks, counters and log messages once it has expired
      x-scope: read
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/comparison:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Compare with another commit's submission of the same track, and store nothing
      description: >-
        Neither may be paired. If ratios connect the two in a trend, the result has the trend's
        adjusted frame and blocks, and its verdict goes by the mean frame time alone; its sides' own
        figures are solo. Otherwise the result is that of a check, with the track's renames and
        head's policy, but without rules and gate.
      x-scope: read
      parameters:
        - name: base
          in: query
          required: true
          schema: { type: string }
          description: A submission
        - name: times
          in: query
          schema: { type: string, enum: [adjusted, solo], default: adjusted }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  base: { $ref: "#/components/schemas/Submission" }
                  head: { $ref: "#/components/schemas/Submission" }
                  times: { type: string, enum: [adjusted, solo] }
                  result: { $ref: "#/components/schemas/Result" }
                  reproduce: { type: string, nullable: true, description: Null for adjusted times }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/curve:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: Frame times through all runs, in at most 2,000 points. They never expire
      x-scope: read
      parameters:
        - name: warmup
          in: query
          schema: { type: integer }
          description: The submission's by default
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Curve" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/overview:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's summary, with a curve of up to 100,000 points. It never expires
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  expired: { type: boolean }
                  schedule: { type: string }
                  command: { type: string, nullable: true }
                  checksum: { type: string, nullable: true }
                  source: { type: object, description: See fgrun.md }
                  machine: { type: object, description: See fgrun.md }
                  build: { $ref: "#/components/schemas/Build" }
                  notes: { type: array, items: { $ref: "#/components/schemas/Caveat" } }
                  frame: { $ref: "#/components/schemas/FrameFigures" }
                  curve: { $ref: "#/components/schemas/Curve" }
                  blocks:
                    type: array
                    items: { $ref: "#/components/schemas/BlockTimes" }
                    description: The longest 5,000
                  blocks_omitted: { type: integer }
                  counters:
                    type: array
                    items:
                      type: object
                      properties:
                        name: { type: string }
                        mean: { type: number, nullable: true }
                    maxItems: 500
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/activity:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
    get:
      summary: A run's counters and whole log; 404 once the run has expired
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  step: { type: integer }
                  counters:
                    type: array
                    items:
                      type: object
                      properties:
                        name: { type: string }
                        values:
                          type: array
                          items: { type: number, nullable: true }
                          description: The highest reading of each step frames
                  counters_omitted: { type: integer }
                  logs: { type: array, items: { $ref: "#/components/schemas/Log" } }
                  logs_omitted: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/submissions/{id}/runs/{number}/frames/{frame}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
      - { $ref: "#/components/parameters/number" }
      - { $ref: "#/components/parameters/frame" }
    get:
      summary: One frame; 404 once the run has expired
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Frame" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/live/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    put:
      summary: Replace the snapshot of a run in progress
      description: >-
        The client picks the id. A project keeps its last 20 snapshots, and a crash of the database
        may lose them.
      x-scope: pull_request
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Snapshot" } } }
      responses:
        2XX: { description: Success, content: { application/json: { schema: { type: object } } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: The snapshot of a run in progress
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                allOf:
                  - { $ref: "#/components/schemas/Snapshot" }
                  - { type: object, properties: { age_s: { type: number } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/live:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: List the snapshots of the last minute
      x-scope: read
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  live:
                    type: array
                    items:
                      type: object
                      properties:
                        id: { type: string }
                        command: { type: string }
                        state: { type: string }
                        age_s: { type: number }
                        run: { type: integer, nullable: true }
                        runs: { type: integer, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/checks:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Compare a submission with its stored baseline; see uploading.md
      x-scope: pull_request
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [benchmark, commit, base]
              properties:
                benchmark: { type: string }
                commit: { type: string }
                base: { type: string, description: A commit }
                variant: { type: string, default: default }
                machine: { type: string, description: Needed if the commit was measured on several }
                submission:
                  type: string
                  description: >-
                    The head. By default the commit's newest history submission, or else its newest
                    of a pull request
                base_branch: { type: string, description: Where revision numbers are looked up }
                ancestry:
                  allOf: [{ $ref: "#/components/schemas/Ancestry" }]
                  description: Used for this check alone, so it needs no further scope
                caveats: { type: array, items: { $ref: "#/components/schemas/Caveat" } }
                policy: { $ref: "#/components/schemas/Policy" }
      responses:
        2XX:
          description: 201, or 200 if the same was stored before
          content: { application/json: { schema: { $ref: "#/components/schemas/Comparison" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/comparisons:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Store the result of two paired submissions, or compare them
      description: >-
        The i-th runs of the two form a pair. A result is stored without judging, and cannot go with
        sequential, solo, caveats or explanation. It must have engine, reason, base, head, a known
        verdict, text in its names and messages, and the submissions' schedule and numbers of runs.
        Its commits, benchmark and variant must be the submissions' or null. Members that the
        collector does not know are dropped, and absent ones get their empty value. Over 1,500
        calls, 4,000,000 values or 196,608 entries of lists get 413.
      x-scope: pull_request
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [base, head]
              properties:
                base: { type: string, description: A submission }
                head: { type: string, description: A submission }
                policy: { $ref: "#/components/schemas/Policy" }
                result: { $ref: "#/components/schemas/Result" }
                sequential:
                  type: boolean
                  description: Pairs were added until the verdict was clear
                solo:
                  type: string
                  description: The submission of head's runs made alone, for limits in ms
                caveats: { type: array, items: { $ref: "#/components/schemas/Caveat" } }
                explanation:
                  type: object
                  description: The sampling, functions and calls of a result, to be kept in this one
      responses:
        2XX:
          description: 201, or 200 if the same was stored before
          content: { application/json: { schema: { $ref: "#/components/schemas/Comparison" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List comparisons
      x-scope: read
      parameters:
        - { name: track, in: query, schema: { type: string } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: submission, in: query, schema: { type: string } }
        - { name: pull_request, in: query, schema: { type: string } }
        - { name: verdict, in: query, schema: { $ref: "#/components/schemas/Verdict" } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  comparisons: { type: array, items: { $ref: "#/components/schemas/Comparison" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/comparisons/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One comparison with its result
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Comparison" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/builds:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Make and store a table of builds
      description: >-
        Without pairings it compares what was uploaded at the commit, as chosen by reference,
        machine, variants, benchmarks and policy. Those five cannot go with pairings.
      x-scope: pull_request
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [commit]
              properties:
                commit: { type: string }
                reference: { type: string }
                machine: { type: string }
                variants: { type: array, items: { type: string }, description: Patterns }
                benchmarks: { type: array, items: { type: string }, description: Patterns }
                policy: { $ref: "#/components/schemas/Policy" }
                pairings:
                  description: >-
                    Each has a result, which is checked as in POST comparisons, or else what the
                    collector needs to judge it
                  type: array
                  items:
                    type: object
                    required: [base, head, base_solo, head_solo]
                    properties:
                      base: { type: string, description: A paired submission }
                      head: { type: string, description: A paired submission }
                      base_solo:
                        type: string
                        description: The submission of that side's runs made alone
                      head_solo:
                        type: string
                        description: The submission of that side's runs made alone
                      result: { $ref: "#/components/schemas/Result" }
                      policy: { $ref: "#/components/schemas/Policy" }
                      caveats: { type: array, items: { $ref: "#/components/schemas/Caveat" } }
                      explanation: { type: object }
                  maxItems: 256
                build_s: { type: object, description: "Each variant's build time, by its name" }
                output_may_differ: { type: array, items: { type: string }, description: Variants }
                checks_profile:
                  type: boolean
                  description: The table is that of `framegate profile check`
      responses:
        2XX:
          description: 201, or 200 if the same was stored before
          content: { application/json: { schema: { $ref: "#/components/schemas/Builds" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List tables of builds
      x-scope: read
      parameters:
        - { name: kind, in: query, schema: { type: string, enum: [any, profile_check] } }
        - { name: commit, in: query, schema: { type: string } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  builds: { type: array, items: { $ref: "#/components/schemas/Builds" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/builds/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    get:
      summary: One table of builds
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Builds" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/missing:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Which of these files the archive lacks
      x-scope: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sha256]
              properties:
                sha256: { type: array, items: { type: string }, maxItems: 10000 }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  missing: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/files/{path}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/path" }
    put:
      summary: Store a file; the path is its SHA-256
      description: >-
        A file that no archive names cannot be read. A day later it is removed, when an archive is
        next made or deleted.
      x-scope: write
      requestBody: { $ref: "#/components/requestBodies/Bytes" }
      responses:
        2XX: { description: Success, content: { application/json: { schema: { type: object } } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: An archived file, by its SHA-256
      x-scope: read
      x-never-public: true
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Make an archive of uploaded files
      x-scope: write
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewArchive" } } }
      responses:
        2XX:
          description: 201, or 200 if the same was stored before
          content: { application/json: { schema: { $ref: "#/components/schemas/Archive" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List archives
      x-scope: read
      x-never-public: true
      parameters:
        - { name: commit, in: query, schema: { type: string } }
        - { name: variant, in: query, schema: { type: string } }
        - name: identity
          in: query
          schema: { type: string }
          description: The binary's SHA-256 or build id
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  archives: { type: array, items: { $ref: "#/components/schemas/Archive" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/profiles:
    parameters: [{ $ref: "#/components/parameters/project" }]
    get:
      summary: List stored PGO profiles, which are archives of profile files alone
      x-scope: read
      x-never-public: true
      parameters:
        - { name: commit, in: query, schema: { type: string } }
        - { name: variant, in: query, schema: { type: string } }
        - name: identity
          in: query
          schema: { type: string }
          description: The profile_sha256 of its build
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  profiles: { type: array, items: { $ref: "#/components/schemas/Archive" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/archives/{id}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/id" }
    delete:
      summary: Remove an archive, and the files that no other holds
      x-scope: admin
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Archive" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: One archive
      x-scope: read
      x-never-public: true
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Archive" } } }
        default: { $ref: "#/components/responses/Error" }
  /symbols/{project}/{path}:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { $ref: "#/components/parameters/path" }
    get:
      summary: A file, by the path that a debugger asks for
      description: >-
        The path is buildid/ID/executable or buildid/ID/debuginfo for ELF, Game.pdb/GUIDAGE/Game.pdb
        for a PDB, or Game.exe/TIMESTAMPSIZE/Game.exe for a PE file, in any letter case. The token
        may also be the password of Basic authentication, with any user name.
      x-scope: read
      x-never-public: true
      responses:
        2XX: { $ref: "#/components/responses/Bytes" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/acceptances:
    parameters: [{ $ref: "#/components/parameters/project" }]
    post:
      summary: Record a deliberate regression
      x-scope: write
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewAcceptance" } } }
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Acceptance" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: List acceptances
      x-scope: read
      parameters:
        - { name: pull_request, in: query, schema: { type: string } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/before" }
      responses:
        2XX:
          description: Success
          content:
            application/json:
              schema:
                type: object
                properties:
                  acceptances: { type: array, items: { $ref: "#/components/schemas/Acceptance" } }
                  next: { type: string, nullable: true }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/projects/{project}/noise:
    parameters:
      - { $ref: "#/components/parameters/project" }
      - { name: benchmark, in: query, schema: { type: string, default: default } }
      - { name: variant, in: query, schema: { type: string, default: default } }
      - { name: machine, in: query, schema: { type: string, default: default } }
    get:
      summary: The remembered noise of a benchmark, variant and machine; see ab.md
      x-scope: read
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Noise" } } }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Replace the remembered noise
      x-scope: write
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Noise" } } }
      responses:
        2XX:
          description: Success
          content: { application/json: { schema: { $ref: "#/components/schemas/Noise" } } }
        default: { $ref: "#/components/responses/Error" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    project:
      name: project
      in: path
      required: true
      schema: { type: string }
      description: 'The slug: 1 to 64 letters, digits, "-", "_" or ".", not starting with "."'
    id: { name: id, in: path, required: true, schema: { type: string } }
    number:
      name: number
      in: path
      required: true
      schema: { type: integer }
      description: From 1
    frame: { name: frame, in: path, required: true, schema: { type: integer }, description: From 0 }
    path: { name: path, in: path, required: true, schema: { type: string } }
    limit:
      name: limit
      in: query
      schema: { type: integer, default: 50, maximum: 1000 }
      description: The size of a page
    before:
      name: before
      in: query
      schema: { type: string }
      description: The "next" of the previous page
    branch:
      name: branch
      in: query
      schema: { type: string }
      description: The main branch by default
    commits:
      name: limit
      in: query
      schema: { type: integer, default: 10000, maximum: 100000 }
      description: Keep the last so many commits
    around:
      name: around
      in: query
      schema: { type: string }
      description: Keep those around this commit, in place of the last ones
  requestBodies:
    Bytes:
      required: true
      content: { application/octet-stream: { schema: { type: string, format: binary } } }
  responses:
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
                properties:
                  code: { type: string }
                  message: { type: string }
  schemas:
    Build: { type: object, description: A build's identity; see identity.md }
    Result: { type: object, description: The result of a comparison; see results.md }
    Scope: { type: string, enum: [read, pull_request, write, admin] }
    Kind: { type: string, enum: [history, pull_request, paired] }
    State: { type: string, enum: [open, accepted, fixed, noise] }
    Verdict:
      type: string
      enum: [regression, pass, improvement, inconclusive, no_baseline, incomparable]
    Change:
      type: string
      enum:
        - benchmark_version
        - command
        - compiler
        - flags
        - profile
        - driver
        - machine
        - content
        - reference
      description: What differs from the commit before. Only a break has content or reference
    Health: { type: object, properties: { status: { type: string }, version: { type: string } } }
    Caveat: { type: object, properties: { code: { type: string }, message: { type: string } } }
    FrameFigures:
      description: As "frame" of `framegate show`; see commands.md
      type: object
      properties:
        mean_ms: { type: number, nullable: true }
        median_ms: { type: number, nullable: true }
        p95_ms: { type: number, nullable: true }
        p99_ms: { type: number, nullable: true }
        max_ms: { type: number, nullable: true }
        low_1pct_fps: { type: number, nullable: true }
        hitch_pct: { type: number, nullable: true }
        warmup_ms: { type: number, nullable: true }
        cpu_ms: { type: number, nullable: true }
        peak_memory_mib: { type: number, nullable: true }
        startup_ms: { type: number, nullable: true }
        shutdown_ms: { type: number, nullable: true }
        gpu_memory_mib: { type: number, nullable: true }
    Series:
      description: A block has a thread and a path, and a counter has a name
      type: object
      properties:
        id: { type: string, description: What a trend takes as block or counter }
        thread: { type: string }
        path: { type: string }
        name: { type: string }
    BlockTimes:
      description: Per frame
      type: object
      properties:
        thread: { type: string }
        path: { type: string }
        wait: { type: boolean }
        outside:
          type: boolean
          description: >-
            Only on the last entry of a run's or a frame's list, "(outside any block)": the frame
            less the main thread's outermost blocks. There is no such entry if they fill the frame,
            or if that thread has none
        total_ms: { type: number, nullable: true }
        self_ms: { type: number, nullable: true }
        calls: { type: number, nullable: true }
    Project:
      type: object
      properties:
        slug: { type: string }
        public: { type: boolean }
        public_badges: { type: boolean }
        main_branch: { type: string }
        commit_url: { type: string, nullable: true }
        keep_raw_days: { type: integer, description: "0 keeps for ever" }
        keep_pull_request_days: { type: integer, description: "0 keeps for ever" }
    Token:
      type: object
      properties:
        id: { type: string }
        name: { type: string }
        scope: { $ref: "#/components/schemas/Scope" }
        created_at: { type: string, format: date-time }
        revoked_at: { type: string, format: date-time, nullable: true }
        token: { type: string, description: Only in the reply that creates it }
    Webhook:
      description: The URL itself is never shown
      type: object
      properties:
        host: { type: string }
        dashboard_url: { type: string, nullable: true }
        waiting: { type: integer, description: Findings not yet announced }
        last_error: { type: string, nullable: true }
    Track:
      description: One benchmark, variant and machine
      type: object
      properties:
        id: { type: string }
        benchmark: { type: string }
        variant: { type: string }
        machine: { type: string }
    Finding:
      type: object
      properties:
        id: { type: string }
        track: { type: string }
        benchmark: { type: string }
        variant: { type: string }
        machine: { type: string }
        created_at: { type: string, format: date-time }
        kind: { type: string, enum: [step, drift] }
        direction:
          type: string
          enum: [slower, faster, changed]
          description: '"changed" if only counters moved'
        base_commit: { type: string, description: The last point before the change }
        base_submission: { type: string, nullable: true }
        commit: { type: string, description: "The first point after it; for drift, its end so far" }
        submission: { type: string, nullable: true }
        frame:
          description: The mean frame time
          type: object
          properties:
            before_ms: { type: number, nullable: true }
            after_ms: { type: number, nullable: true }
            change_pct: { type: number, nullable: true }
        culprit:
          allOf:
            - { $ref: "#/components/schemas/Series" }
            - { type: object, properties: { change_ms: { type: number } } }
          nullable: true
        owners: { type: array, items: { type: string } }
        changed: { type: array, items: { $ref: "#/components/schemas/Change" } }
        change_count: { type: integer, description: How many series moved }
        changes:
          description: Frame figures, then blocks by self time added, then counters
          type: array
          items:
            type: object
            properties:
              block: { allOf: [{ $ref: "#/components/schemas/Series" }], nullable: true }
              counter: { allOf: [{ $ref: "#/components/schemas/Series" }], nullable: true }
              metric: { type: string, description: As a trend takes it }
              before: { type: number, nullable: true }
              after: { type: number, nullable: true }
              change_pct: { type: number, nullable: true, description: Null if before is zero }
          maxItems: 50
        state: { $ref: "#/components/schemas/State" }
        note: { type: string, nullable: true }
        marked_by: { type: string, nullable: true, description: The token's name }
        marked_at: { type: string, format: date-time, nullable: true }
        size_pct:
          type: number
          description: >-
            How much of the frame time moved or, if no time did, how far the first series moved
        marks:
          description: Oldest first
          type: array
          items:
            type: object
            properties:
              state: { $ref: "#/components/schemas/State" }
              note: { type: string, nullable: true }
              marked_by: { type: string, nullable: true }
              marked_at: { type: string, format: date-time }
              size_pct: { type: number, nullable: true }
        withdrawn:
          type: boolean
          description: Later data no longer shows it. It is then listed only if it is marked
    Ancestry:
      description: Commits, measured or not
      type: array
      items:
        type: object
        required: [commit, parents]
        properties:
          commit: { type: string }
          parents:
            type: array
            items: { type: string }
            maxItems: 100
            description: The first parent first
      maxItems: 10000
    Renames:
      type: array
      items:
        type: object
        required: [from, to]
        properties:
          from: { type: string }
          to: { type: string }
    Policy:
      description: The keys of framegate.yml that judge (config.md), with units in their names
      type: object
      properties:
        threshold_pct: { type: number }
        budget_ms: { type: number }
        stall_floor_ms: { type: number }
        warmup: { description: '"auto", or a number of frames' }
        cooldown: { type: integer }
        gate: { type: string }
        stalls: { type: boolean }
        report_only: { type: boolean }
        job_benchmarks:
          type: integer
          description: How many comparisons share the job's risk of a false failure
        rules:
          type: array
          items:
            type: object
            properties:
              frame: { type: string }
              block: { type: string }
              counter: { type: string }
              loading: { type: string }
              section: { type: string }
              checksum: { type: boolean }
              threshold_pct: { type: number }
              max_fall_pct: { type: number }
              max: { type: number }
              min: { type: number }
        ignore: { type: array, items: { type: string } }
        renames: { $ref: "#/components/schemas/Renames" }
        owners:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: { type: string }
              block: { type: string }
        retrains:
          type: boolean
          description: Base's file retrains the profile, so a stale one in head excuses no slowdown
        accepted:
          description: The acceptance or commit trailer that applies
          type: object
          properties:
            up_to_pct: { type: number }
            reason: { type: string }
            allow: { type: array, items: { type: string } }
    Ratio:
      description: The mean frame time against that of an earlier commit
      type: object
      properties:
        base: { type: string, description: That commit }
        change_pct: { type: number, nullable: true }
        low_pct: { type: number, nullable: true }
        high_pct: { type: number, nullable: true }
        blocks:
          description: Times as shares of base's frame
          type: array
          items:
            type: object
            properties:
              thread: { type: string }
              path: { type: string }
              base_total: { type: number, nullable: true }
              head_total: { type: number, nullable: true }
              base_self: { type: number, nullable: true }
              head_self: { type: number, nullable: true }
          maxItems: 2000
    Upload:
      description: The first line of the body of POST submissions
      type: object
      required: [benchmark, commit, run_bytes]
      properties:
        benchmark: { type: string }
        commit: { type: string }
        run_bytes:
          type: array
          items: { type: integer }
          maxItems: 200
          description: The size of each .fgrun file
        variant: { type: string, default: default }
        machine: { type: string, description: 'By default the runs'' own, or else "default"' }
        kind: { $ref: "#/components/schemas/Kind" }
        branch: { type: string, nullable: true, description: The main branch by default }
        on_main_branch: { type: boolean, description: The branch is known to be the main one }
        pull_request: { type: string, nullable: true }
        benchmark_version: { type: string, nullable: true }
        warmup: { type: integer, description: Frames; detected by default }
        subject: { type: string, description: "Of the commit; up to 1,000 bytes" }
        author: { type: string, description: "Of the commit; up to 1,000 bytes" }
        date_s: { type: integer, description: "The commit's date, in Unix time" }
        ancestry: { $ref: "#/components/schemas/Ancestry" }
        renames: { $ref: "#/components/schemas/Renames" }
        former_benchmark: { type: string, description: The name whose history this continues }
        former_variant: { type: string, description: The name whose history this continues }
        pinned: { type: string, description: A release that the track is also compared with }
        policy: { $ref: "#/components/schemas/Policy" }
        adjustment:
          description: An empty one makes the commit its own reference; see history.md
          type: object
          properties:
            reference: { allOf: [{ $ref: "#/components/schemas/Ratio" }], nullable: true }
            reference_output:
              type: string
              nullable: true
              description: The reference's checksum
            overlay:
              type: string
              nullable: true
              description: A digest of the files that both builds got from the working tree
            is_reference:
              type: boolean
              description: Later commits are to be measured against this one
            step:
              allOf: [{ $ref: "#/components/schemas/Ratio" }]
              nullable: true
              description: Without blocks, if new runs confirmed a step from the commit before
            no_step:
              type: string
              nullable: true
              description: The commit before, if new runs showed no step
    Submission:
      type: object
      properties:
        id: { type: string }
        track: { type: string }
        benchmark: { type: string }
        variant: { type: string }
        machine: { type: string }
        kind: { $ref: "#/components/schemas/Kind" }
        commit: { type: string }
        branch: { type: string, nullable: true }
        pull_request: { type: string, nullable: true }
        benchmark_version: { type: string, nullable: true }
        created_at: { type: string, format: date-time }
        run_count: { type: integer }
        warmup_frames: { type: integer }
        build: { $ref: "#/components/schemas/Build" }
        frame: { $ref: "#/components/schemas/FrameFigures" }
        budgets:
          description: >-
            From the upload's policy: one for each max and min of a rule that matches, and one for
            budget_ms unless a rule limits the mean. A track's are its latest commit's
          type: array
          items:
            type: object
            properties:
              block:
                allOf: [{ $ref: "#/components/schemas/Series" }]
                nullable: true
                description: The worst of those that match
              counter:
                allOf: [{ $ref: "#/components/schemas/Series" }]
                nullable: true
                description: The worst of those that match
              metric: { type: string, description: As a trend takes it; max or min for a counter }
              value:
                type: number
                nullable: true
                description: The median run's, or a counter's extreme
              max: { type: number, nullable: true }
              min: { type: number, nullable: true }
              over: { type: boolean, description: The limit is broken }
    Curve:
      type: object
      properties:
        runs:
          type: integer
          description: How many of the first runs were used, up to 5,000,000 frames together
        frames: { type: integer }
        warmup_frames: { type: integer }
        loadings:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              first_frame: { type: integer }
              ms: { type: number }
        sections:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              first_frame: { type: integer }
              warmup_frames: { type: integer }
        step: { type: integer, description: "Frames to a point, which is the slowest of them" }
        ms:
          type: array
          items: { type: number, nullable: true }
          description: The median over the runs
        frame:
          type: array
          items: { type: integer }
          nullable: true
          description: Each point's frame, if step is over 1
        run:
          type: array
          items: { type: integer }
          nullable: true
          description: The median's run; null with one run
        low_ms:
          type: array
          items: { type: number, nullable: true }
          nullable: true
          description: A quartile; null with one run
        high_ms:
          type: array
          items: { type: number, nullable: true }
          nullable: true
          description: A quartile; null with one run
        hitches:
          type: array
          items:
            type: object
            properties:
              frame: { type: integer }
              runs: { type: integer, description: How many runs hitch there }
              run: { type: integer, description: The slowest of them }
              ms: { type: number }
          maxItems: 500
        hitches_omitted: { type: integer }
        histogram:
          description: After warmup
          type: object
          properties:
            ms:
              type: array
              items: { type: number }
              description: The middles of the bins, 128 to a doubling
            frames: { type: array, items: { type: integer } }
    Log:
      type: object
      properties:
        frame: { type: integer }
        thread: { type: string }
        text: { type: string }
        at_ms: { type: number, description: Only in a frame }
    Frame:
      description: '"Typical" is the median over the 31 frames nearest the run''s median time'
      type: object
      properties:
        frame: { type: integer }
        ms: { type: number, nullable: true }
        typical_ms: { type: number, nullable: true }
        cpu_ms: { type: number, nullable: true }
        blocks:
          type: array
          items:
            allOf:
              - { $ref: "#/components/schemas/BlockTimes" }
              - type: object
                properties:
                  typical_total_ms: { type: number, nullable: true }
                  typical_self_ms: { type: number, nullable: true }
                  typical_calls: { type: number, nullable: true }
        blocks_omitted: { type: integer }
        spans:
          description: The longest calls
          type: array
          items:
            type: object
            properties:
              block: { type: integer, description: An index into blocks }
              lane: { type: integer, description: Tells apart the threads of one role }
              start_ms: { type: number, description: Negative if it began in an earlier frame }
              ms: { type: number }
          maxItems: 5000
        spans_omitted: { type: integer }
        counters:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              value: { type: number, nullable: true }
              typical: { type: number, nullable: true }
        logs: { type: array, items: { $ref: "#/components/schemas/Log" } }
    Snapshot:
      type: object
      required: [command, run, frames, ms, blocks]
      properties:
        command: { type: string }
        run: { type: integer }
        runs: { type: integer }
        state:
          type: string
          enum: [running, finished, failed, lost]
          description: 'Only replies have "lost": running, and silent for 10 s'
        frames: { type: integer }
        ms: { type: array, items: { type: number }, description: The last 600 frames }
        blocks:
          type: array
          items: { $ref: "#/components/schemas/BlockTimes" }
          description: The heaviest since the last snapshot
        frame: { $ref: "#/components/schemas/Frame" }
    Comparison:
      description: It never changes. Lists leave out reproduce, policy and result
      type: object
      properties:
        id: { type: string }
        track: { type: string }
        benchmark: { type: string }
        variant: { type: string }
        machine: { type: string }
        created_at: { type: string, format: date-time }
        verdict: { $ref: "#/components/schemas/Verdict" }
        change_pct: { type: number, nullable: true }
        headline: { type: object, nullable: true, description: As in the result }
        accepted: { type: object, nullable: true, description: As in the result }
        schedule: { type: string }
        engine: { type: integer }
        report_only: { type: boolean }
        commit: { type: string }
        branch: { type: string, nullable: true }
        pull_request: { type: string, nullable: true }
        head_submission: { type: string, nullable: true }
        base_commit: { type: string, nullable: true }
        base_submission: { type: string, nullable: true }
        baseline_distance:
          type: integer
          nullable: true
          description: In commits; null without a baseline
        base_withdrawn:
          type: boolean
          description: That submission was withdrawn, or has expired
        head_withdrawn:
          type: boolean
          description: That submission was withdrawn, or has expired
        reproduce:
          type: string
          nullable: true
          description: A shell command that makes it again; null without a baseline
        policy: { $ref: "#/components/schemas/Policy" }
        result: { $ref: "#/components/schemas/Result" }
    Builds:
      type: object
      properties:
        id: { type: string }
        commit: { type: string }
        machine: { type: string }
        reference: { type: string }
        summary: { type: string }
        created_at: { type: string, format: date-time }
        fastest: { type: array, items: { type: string } }
        incorrect: { type: array, items: { type: string } }
        variants: { type: array, items: { type: string } }
        benchmarks: { type: array, items: { type: string } }
        profile_check:
          description: If checks_profile was sent
          type: object
          properties:
            build: { $ref: "#/components/schemas/Build" }
            benchmarks:
              type: array
              items: { type: object }
              description: The other variant's changes
          nullable: true
        table: { type: object, description: See results.md. Lists leave it out }
    NewArchive:
      type: object
      required: [commit, build, files]
      properties:
        commit: { type: string }
        variant: { type: string, default: default }
        build: { $ref: "#/components/schemas/Build" }
        files: { type: array, items: { $ref: "#/components/schemas/ArchiveFile" }, maxItems: 10000 }
    Archive:
      description: Lists leave out files
      type: object
      properties:
        id: { type: string }
        commit: { type: string }
        variant: { type: string }
        created_at: { type: string, format: date-time }
        build: { $ref: "#/components/schemas/Build" }
        files: { type: array, items: { $ref: "#/components/schemas/ArchiveFile" } }
    ArchiveFile:
      type: object
      properties:
        role:
          type: string
          enum: [binary, symbols, profile, attachment]
          description: A build has one binary, and at most one file of symbols
        name: { type: string }
        sha256: { type: string }
        bytes: { type: integer }
    NewAcceptance:
      type: object
      required: [pull_request, benchmark, reason, up_to_pct]
      properties:
        pull_request: { type: string }
        benchmark: { type: string }
        reason: { type: string }
        up_to_pct: { type: number, description: With 0 the threshold stays }
        allow: { type: array, items: { type: string }, description: As `framegate accept --allow` }
    Acceptance:
      description: It never changes. The newest for a pull request and benchmark counts
      allOf:
        - { $ref: "#/components/schemas/NewAcceptance" }
        - type: object
          properties:
            id: { type: string }
            created_at: { type: string, format: date-time }
            token_name: { type: string, nullable: true }
    Noise:
      type: object
      properties:
        definition: { type: string, description: A digest of the benchmark's command and version }
        records:
          type: array
          items: { type: object }
          maxItems: 8
          description: As the runner writes them
