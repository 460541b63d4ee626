openapi: 3.1.0
info:
  title: Sluice
  version: "1"
  description: >-
    Searches and writes Kafka topics under a user's permissions and masks. An unknown member of a
    request is refused, and a null counts as absent unless a member says otherwise. Later releases
    may add members, events and problem codes to answers. Times are milliseconds since the epoch.
    `x-action` is an operation's name in the audit trail and in metrics.
servers:
  - url: /api/v1
security:
  - token: []
  - session: []

paths:
  /openapi.yaml:
    get:
      operationId: getOpenApi
      x-action: openapi
      summary: This file
      security: []
      responses:
        "200": {description: The file, content: {application/yaml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}

  /session:
    get:
      operationId: getSession
      x-action: session.show
      summary: Who the caller is, if anyone
      security: []
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: signIn
      x-action: sign-in
      summary: Sign in with a password, and get a session cookie
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties: {name: {type: string}, password: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: signOut
      x-action: sign-out
      summary: End the session
      responses:
        "204": {description: Signed out}
        default: {$ref: "#/components/responses/Problem"}

  /session/password:
    put:
      operationId: changePassword
      x-action: password.change
      summary: Change the caller's own password, which ends their other sessions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [current, password]
              properties: {current: {type: string}, password: {type: string}}
      responses:
        "204": {description: Changed}
        default: {$ref: "#/components/responses/Problem"}

  /clusters:
    get:
      operationId: listClusters
      x-action: cluster.list
      summary: The clusters where the caller may read or write
      responses:
        "200":
          description: In the configuration's order
          content:
            application/json:
              schema:
                type: object
                required: [clusters]
                properties: {clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    get:
      operationId: listTopics
      x-action: topic.list
      summary: The topics that the caller may read
      parameters:
        - {name: names, in: query, schema: {type: string}, description: "Names or globs, with commas between. A plain name has to exist and be readable."}
      responses:
        "200":
          description: Sorted by name
          content:
            application/json:
              schema:
                type: object
                required: [topics]
                properties: {topics: {type: array, items: {$ref: "#/components/schemas/TopicSummary"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}:
    parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/topic"}]
    get:
      operationId: getTopic
      x-action: topic.show
      summary: A topic's partitions, and what the caller may do with it
      description: Needs `messages.read` or `messages.write`.
      responses:
        "200": {description: The topic, content: {application/json: {schema: {$ref: "#/components/schemas/Topic"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}/serdes:
    parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/topic"}]
    get:
      operationId: listSerdes
      x-action: serde.list
      summary: The serdes that apply to a topic
      description: Needs `messages.read` or `messages.write`.
      responses:
        "200":
          description: The preselected one is first
          content:
            application/json:
              schema:
                type: object
                required: [key, value]
                properties:
                  key: {type: array, items: {$ref: "#/components/schemas/Serde"}}
                  value: {type: array, items: {$ref: "#/components/schemas/Serde"}}
                  warning: {type: string, description: Why the registry could not be asked.}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/reads:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    post:
      operationId: read
      x-action: read
      summary: Search topics, or summarise them
      description: >-
        Needs `messages.read`. A glob finds only the topics that the caller may read. A search with
        `by` or `stats` gives `group` events in place of `record` events, and one with `fields`
        gives `field` events. They all come at the end, and none after an error or a cancel.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReadRequest"}}}
      responses:
        "200":
          description: An event on each line. A stream without an `end` event was cut, and is not whole.
          content: {application/x-ndjson: {schema: {$ref: "#/components/schemas/ReadEvent"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/prints:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    post:
      operationId: print
      x-action: print
      summary: Search topics, and get the matches as `sluice read` prints them
      description: Needs `messages.read`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PrintRequest"}}}
      responses:
        "200":
          description: An event on each line. Raw bytes follow each `output` event.
          content: {application/vnd.sluice.output: {schema: {$ref: "#/components/schemas/OutputStreamEvent"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/exports:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    post:
      operationId: export
      x-action: export
      summary: Every match, as a file
      description: >-
        Needs `messages.read` and `messages.export`. The form `export` is lossless, so on a masked
        topic it needs `messages.read.unmasked` too. The usual ceilings do not apply. A summary
        comes as `json` or `csv`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExportRequest"}}}
      responses:
        "200":
          description: >-
            The file. If it is not whole, for an error, a ceiling, retention or a topic that
            failed, the connection is cut before the last chunk. With `events`, a stream as for a
            print, which says why.
          content:
            application/octet-stream: {schema: {type: string}}
            application/vnd.sluice.output: {schema: {$ref: "#/components/schemas/OutputStreamEvent"}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}:
    parameters:
      - {$ref: "#/components/parameters/cluster"}
      - {$ref: "#/components/parameters/topic"}
      - {name: partition, in: path, required: true, schema: {type: integer}}
      - {name: offset, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getRecord
      x-action: record.show
      summary: One record, whole
      description: Needs `messages.read`. It is masked and audited as a read is.
      parameters:
        - {name: keySerde, in: query, schema: {type: string}}
        - {name: valueSerde, in: query, schema: {type: string}}
        - {name: avroNulls, in: query, schema: {enum: [show, hide]}}
        - {name: avroUnions, in: query, schema: {enum: [plain, short, full]}}
        - {name: isolation, in: query, schema: {enum: [committed, uncommitted]}}
      responses:
        "200": {description: The record, content: {application/json: {schema: {$ref: "#/components/schemas/WholeRecord"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}/records:
    parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/topic"}]
    post:
      operationId: produce
      x-action: produce
      summary: Send typed records
      description: >-
        Needs `messages.write`, and the topic has to exist. Every record is checked before any is
        sent. A refusal's `member` is the member to correct, or `headers` for them all. A topic's own
        subject takes `messages.read` or `messages.write` on that topic.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProduceRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}/uploads:
    parameters: [{$ref: "#/components/parameters/cluster"}, {$ref: "#/components/parameters/topic"}]
    post:
      operationId: upload
      x-action: upload
      summary: Send the records of a file or a stream, as `sluice produce` does
      description: >-
        Needs `messages.write`. The body is `UploadOptions` on one line, then an LF and the input's
        bytes. The options have to arrive within `request_timeout`, and the input may take any time.
        A line may have about `max_record_body`. Without `whole`, records are sent as they come, up to the first
        bad line, and events arrive meanwhile. A line that the connection's end cuts short is not
        sent. Messages are those of `sluice produce`, so they name its flags.
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string}, x-first-line: {$ref: "#/components/schemas/UploadOptions"}}}
      responses:
        "200":
          description: An event on each line, from `start` to `end`. Raw bytes follow each `output` event, which only a dry run has.
          content: {application/vnd.sluice.output: {schema: {$ref: "#/components/schemas/UploadEvent"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/topics/{topic}/uploads/{upload}/cancel:
    parameters:
      - {$ref: "#/components/parameters/cluster"}
      - {$ref: "#/components/parameters/topic"}
      - {name: upload, in: path, required: true, schema: {type: string}, description: The `id` of its `start` event.}
    post:
      operationId: cancelUpload
      x-action: upload.cancel
      summary: Stop one of the caller's uploads
      description: Needs `messages.write`. Closing its connection stops it too, but this way its `end` event says what was sent.
      responses:
        "200": {description: It is stopping, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/replays:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    post:
      operationId: replay
      x-action: replay
      summary: Send stored records to a topic, byte for byte
      description: >-
        Needs `messages.read` on the source, `messages.read.unmasked` if that is masked, and
        `messages.write` on the target. As an export, the records may take up to `max_upload`. The
        refusals `unmasks`, `expired` and `mismatch` each have a member that overrides them, and
        a dry run gives them too.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReplayRequest"}}}
      responses:
        "200":
          description: What was sent. With `events`, an event on each line, and a refusal that comes after the read has begun is the `error` of the last.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Written"}}
            application/x-ndjson: {schema: {$ref: "#/components/schemas/ReplayEvent"}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/groups:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    get:
      operationId: listGroups
      x-action: group.list
      summary: Consumer groups, as far as they use topics that the caller may read
      responses:
        "200":
          description: Sorted by name
          content:
            application/json:
              schema:
                type: object
                required: [groups]
                properties: {groups: {type: array, items: {$ref: "#/components/schemas/GroupSummary"}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/groups/{group}:
    parameters:
      - {$ref: "#/components/parameters/cluster"}
      - {name: group, in: path, required: true, schema: {type: string}}
    get:
      operationId: getGroup
      x-action: group.show
      summary: A group, partition by partition
      responses:
        "200": {description: The group, content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/subjects:
    parameters: [{$ref: "#/components/parameters/cluster"}]
    get:
      operationId: listSubjects
      x-action: subject.list
      summary: The registry's subjects
      description: A topic's own subject is listed only to those who may read or write that topic.
      responses:
        "200":
          description: Sorted. Empty when the cluster has no registry.
          content:
            application/json:
              schema:
                type: object
                required: [subjects]
                properties: {subjects: {type: array, items: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}

  /clusters/{cluster}/subjects/{subject}:
    parameters:
      - {$ref: "#/components/parameters/cluster"}
      - {name: subject, in: path, required: true, schema: {type: string}}
    get:
      operationId: getSchema
      x-action: subject.show
      summary: A version of a subject
      parameters:
        - {name: version, in: query, schema: {type: integer}, description: The latest by default.}
      responses:
        "200": {description: The schema, content: {application/json: {schema: {$ref: "#/components/schemas/Schema"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /mcp:
    post:
      operationId: mcp
      x-action: mcp
      summary: The Model Context Protocol, for assistants
      description: >-
        Streamable HTTP with no session. The server has it at `/mcp` too, outside `/api/v1`. Each
        tool needs what its route needs, and a tool that is refused gives a result with `isError`.
      parameters:
        - {name: cluster, in: query, schema: {type: string}, description: The cluster of a call that names none.}
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, additionalProperties: true, description: One JSON-RPC 2.0 message.}}}
      responses:
        "200": {description: The response, content: {application/json: {schema: {$ref: "#/components/schemas/RpcResponse"}}}}
        "202": {description: It was a notification or a response}
        "400": {description: It was no message that the server takes, content: {application/json: {schema: {$ref: "#/components/schemas/RpcResponse"}}}}
        "404": {description: The method is unknown, content: {application/json: {schema: {$ref: "#/components/schemas/RpcResponse"}}}}
        default: {$ref: "#/components/responses/Problem"}

  /searches:
    get:
      operationId: listSearches
      x-action: search.list
      summary: The caller's saved searches
      responses:
        "200":
          description: Sorted by name
          content:
            application/json:
              schema:
                type: object
                required: [searches]
                properties: {searches: {type: array, items: {$ref: "#/components/schemas/SavedSearch"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: saveSearch
      x-action: search.save
      summary: Save a search, which only the caller will see
      requestBody: {$ref: "#/components/requestBodies/SearchDraft"}
      responses:
        "201": {$ref: "#/components/responses/SavedSearch"}
        default: {$ref: "#/components/responses/Problem"}

  /searches/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    put:
      operationId: replaceSearch
      x-action: search.replace
      summary: Replace a saved search
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: "#/components/schemas/SearchDraft"}
                - type: object
                  properties:
                    ifUpdated:
                      type: integer
                      description: Its `updated` as the caller last saw it. If it has been replaced since, the answer is `conflict`.
      responses:
        "200": {$ref: "#/components/responses/SavedSearch"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSearch
      x-action: search.delete
      summary: Delete a saved search
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}

  /users:
    get:
      operationId: listUsers
      x-action: user.list
      summary: Users, and the roles that the configuration has
      description: Needs `admin`.
      responses:
        "200":
          description: Sorted by name
          content:
            application/json:
              schema:
                type: object
                required: [users, roles]
                properties:
                  users: {type: array, items: {$ref: "#/components/schemas/User"}}
                  roles: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addUser
      x-action: user.add
      summary: Add a user
      description: Needs `admin`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                password: {type: string, description: "Without one, the user has only tokens or a proxy."}
                roles: {type: array, items: {type: string}}
      responses:
        "201": {$ref: "#/components/responses/User"}
        default: {$ref: "#/components/responses/Problem"}

  /users/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    patch:
      operationId: changeUser
      x-action: user.change
      summary: Set a user's roles or password
      description: Needs `admin`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                password: {type: string}
                roles: {type: array, items: {type: string}}
                ifRoles:
                  type: array
                  items: {type: string}
                  description: The roles as the caller last saw them. If the user has others by now, the answer is `conflict` and nothing changes.
      responses:
        "200": {$ref: "#/components/responses/User"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeUser
      x-action: user.remove
      summary: Remove a user, with their sessions, tokens and saved searches
      description: Needs `admin`.
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Problem"}

  /tokens:
    get:
      operationId: listTokens
      x-action: token.list
      summary: The caller's tokens, or with `admin` everyone's
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      x-action: token.create
      summary: Create a token, which acts as its user
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                user: {type: string, description: The caller by default. Another needs `admin`.}
                label: {type: string}
                life: {type: string, description: Such as `30d`. By default it does not expire.}
      responses:
        "201":
          description: The secret is shown only here
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Token"}
                  - {type: object, required: [secret], properties: {secret: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}

  /tokens/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: revokeToken
      x-action: token.revoke
      summary: Revoke one of the caller's tokens, or with `admin` anyone's
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Problem"}

  /audit:
    get:
      operationId: listAudit
      x-action: audit.list
      summary: The audit trail, newest first
      description: Needs `audit.read`. A narrowed grant shows only the entries and topics that it covers.
      parameters:
        - {name: before, in: query, schema: {type: integer}, description: Only entries with a smaller id.}
        - {name: limit, in: query, schema: {type: integer, default: 100, maximum: 1000}}
        - {name: user, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {type: string}, description: "`read` finds every way of reading records, and `produce` every way of writing them."}
        - {name: outcome, in: query, schema: {enum: [started, done, refused, failed]}}
        - {name: cluster, in: query, schema: {type: string}}
        - {name: topic, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string}, description: A time as in a search.}
        - {name: to, in: query, schema: {type: string}}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                required: [entries, next]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
                  next: {type: [integer, "null"], description: "`before` for the next page, or null at the end."}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session:
      type: apiKey
      in: cookie
      name: sluice_session
      description: Any method but GET also needs the session's `csrf` in `X-CSRF-Token`.

  parameters:
    cluster: {name: cluster, in: path, required: true, schema: {type: string}}
    topic: {name: topic, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: integer}}

  requestBodies:
    SearchDraft:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/SearchDraft"}}}

  responses:
    Problem:
      description: A refusal or a failure
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Session: {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
    User: {description: The user, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
    SavedSearch: {description: The search, content: {application/json: {schema: {$ref: "#/components/schemas/SavedSearch"}}}}
    Written:
      description: Sending began. With an `error`, it did not finish.
      content: {application/json: {schema: {$ref: "#/components/schemas/Written"}}}

  schemas:
    Problem:
      type: object
      description: RFC 9457. It never repeats a filter.
      required: [type, title, status, detail, code]
      properties:
        type: {type: string, description: "`urn:sluice:problem:` and the code."}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        code:
          enum:
            - invalid          # 400
            - unsupported      # 400
            - unauthenticated  # 401
            - forbidden        # 403
            - masked           # 403: it would reveal what a mask hides
            - cross-site       # 403: Host, Origin or the CSRF token
            - revoked          # 403: access was lost during the work
            - not-found        # 404
            - method           # 405
            - timeout          # 408
            - conflict         # 409
            - mismatch         # 409: a record is not in the topic's format; see `force`
            - expired          # 409: retention would delete a record at once; see `keepTimestamps`
            - unmasks          # 409: a replay's target lacks a mask; see `allowUnmasked`
            - too-large        # 413, 431
            - limit            # 422: a filter or a record passed a budget
            - too-many         # 429: the caller's own reads or sign-ins
            - cancelled        # 499: the client left
            - internal         # 500
            - corrupt          # 502
            - unavailable      # 503
            - busy             # 503: the server's reads or script slots
            - yielded          # 503: an idle read gave its script slot up
            - stopping         # 503
            - audit            # 503: the trail cannot be written
        member: {type: string, description: "The request's member that caused it, such as `conditions[1]`."}
        remedy:
          description: The member of a write that would let it through.
          enum: [force, lenient, keepTimestamps, allowUnmasked]

    Permission:
      enum: [messages.read, messages.read.unmasked, messages.write, messages.export, audit.read, admin]

    Session:
      type: object
      required: [user, version]
      properties:
        user:
          type: [object, "null"]
          required: [name, via, roles, permissions]
          properties:
            name: {type: string}
            via: {enum: [session, token, proxy, anonymous]}
            roles: {type: array, items: {type: string}}
            permissions:
              type: array
              description: Those that the user has anywhere.
              items: {$ref: "#/components/schemas/Permission"}
            access:
              type: string
              description: It changes when the user's grants or the masks do. A client then drops the records that it holds.
        csrf: {type: string, description: For `X-CSRF-Token`.}
        expires: {type: integer}
        expiresIn: {type: integer, description: "Milliseconds until `expires`, for a client whose clock may be wrong."}
        version: {type: string}

    User:
      type: object
      required: [name, roles, hasPassword, created]
      properties:
        name: {type: string}
        roles: {type: array, items: {type: string}}
        hasPassword: {type: boolean}
        created: {type: integer}

    Token:
      type: object
      required: [id, user, label, created, expires]
      properties:
        id: {type: integer}
        user: {type: string}
        label: {type: string}
        created: {type: integer}
        expires: {type: [integer, "null"]}

    Cluster:
      type: object
      required: [name, environment, registry]
      properties:
        name: {type: string}
        environment: {type: string}
        registry: {type: boolean}

    TopicSummary:
      type: object
      required: [name, partitions, replication, records, internal, masked]
      properties:
        name: {type: string}
        partitions: {type: integer}
        replication: {type: integer}
        records: {type: [integer, "null"], description: "An upper bound: the offsets that the log spans, of which compaction and transactions leave some with no record."}
        internal: {type: boolean}
        masked: {type: boolean, description: Whether a mask binds the caller.}

    Topic:
      type: object
      required: [name, replication, partitions, permissions, masks]
      properties:
        name: {type: string}
        replication: {type: integer}
        partitions:
          type: array
          items:
            type: object
            required: [id, leader, start, end]
            properties:
              id: {type: integer}
              leader: {type: [integer, "null"]}
              start: {type: [integer, "null"]}
              end: {type: [integer, "null"]}
        permissions: {type: array, items: {$ref: "#/components/schemas/Permission"}}
        masks: {type: array, description: Those that bind the caller., items: {$ref: "#/components/schemas/Mask"}}

    Mask:
      type: object
      required: [name, key, value, headers]
      properties:
        name: {type: string}
        key: {$ref: "#/components/schemas/MaskedPart"}
        value: {$ref: "#/components/schemas/MaskedPart"}
        headers: {type: array, items: {type: string}}
        except:
          type: object
          description: Only for a mask with an allow-list. Where a list is not empty, all the rest is hidden.
          required: [key, value, headers]
          properties:
            key: {type: array, items: {type: string}}
            value: {type: array, items: {type: string}}
            headers: {type: array, items: {type: string}}

    MaskedPart:
      description: Paths, or true for all of it but what `except` lists.
      oneOf: [{const: true}, {type: array, items: {type: string}}]

    Serde:
      type: object
      required: [name, writable]
      properties: {name: {type: string}, writable: {type: boolean}}

    CommitStatus:
      description: >-
        How a group's commit lies in a partition's log, from the least worrying to the most.
        `unknown`: the log's ends could not be had. `no-commit`: the group has no offset there.
        `deleted`: the commit is before the log's start. `past-end`: it is after the log's end.
      enum: [caught-up, behind, unknown, no-commit, deleted, past-end]

    GroupSummary:
      type: object
      required: [name, state, members, lag, status, topics]
      properties:
        name: {type: string}
        state: {type: string}
        members: {type: integer}
        lag: {type: [integer, "null"], description: The sum over its partitions. Null when one of them has none.}
        status:
          description: The most worrying of its partitions', but for empty ones with no commit.
          oneOf: [{$ref: "#/components/schemas/CommitStatus"}, {type: "null"}]
        topics: {type: array, items: {type: string}}

    Group:
      allOf:
        - {$ref: "#/components/schemas/GroupSummary"}
        - type: object
          required: [partitions]
          properties:
            partitions:
              type: array
              items:
                type: object
                required: [topic, partition, committed, start, end, lag, status, owner, client, host]
                properties:
                  topic: {type: string}
                  partition: {type: integer}
                  committed: {type: [integer, "null"]}
                  start: {type: [integer, "null"]}
                  end: {type: [integer, "null"]}
                  lag: {type: [integer, "null"], description: The offsets that are left to read. Null for `unknown` and `past-end`.}
                  status: {$ref: "#/components/schemas/CommitStatus"}
                  owner: {type: [string, "null"]}
                  client: {type: [string, "null"]}
                  host: {type: [string, "null"]}

    Schema:
      type: object
      required: [subject, version, versions, id, type, schema, references, sample]
      properties:
        subject: {type: string}
        version: {type: integer}
        versions: {type: array, items: {type: integer}}
        id: {type: [integer, "null"]}
        type: {enum: [AVRO, PROTOBUF, JSON]}
        schema: {type: string}
        references:
          type: array
          items:
            type: object
            required: [name, subject, version]
            properties: {name: {type: string}, subject: {type: string}, version: {type: integer}}
        sample: {type: [string, "null"], description: A JSON document in the schema's shape.}

    Time:
      type: [integer, string]
      description: Epoch milliseconds, ISO 8601 (in the server's zone if it has none), or such as `-15m`. As the end of a range, ISO 8601 covers the whole day, hour, minute or second that it names.

    RecordPlace:
      type: object
      required: [topic, partition, offset]
      properties: {topic: {type: string}, partition: {type: integer}, offset: {type: integer}}

    Target:
      type: string
      description: "`$.path`, `value`, `value:PATH`, `key`, `key:PATH`, `header:NAME`, `topic`, `partition`, `offset`, `timestamp`, `schema`, or `time:` and a duration."

    Selection:
      type: array
      maxItems: 32
      description: Only these columns, in a table, JSON or CSV. Not with a summary.
      items: {$ref: "#/components/schemas/Target"}

    Search:
      type: object
      description: Each member is the flag of `sluice read` with the same name.
      properties:
        topics: {type: array, items: {type: string}, description: Names or globs. A cursor can stand in.}
        partitions: {type: array, items: {type: integer}}
        offset: {type: integer}
        from: {$ref: "#/components/schemas/Time"}
        fromGroup: {type: string}
        to: {$ref: "#/components/schemas/Time"}
        toOffset: {type: integer}
        lateness: {type: string}
        recent: {type: integer}
        newest: {type: boolean}
        follow: {type: boolean}
        cursor: {type: string}
        pass:
          type: array
          description: "A failure at one of these records, or in its batch, does not end the read. Take them from `failedAt`."
          items: {$ref: "#/components/schemas/RecordPlace"}
        isolation: {enum: [committed, uncommitted]}
        filter:
          type: object
          required: [mode, text]
          properties:
            mode: {enum: [contains, regex, jsonpath, script]}
            text: {type: string}
            anywhere: {type: boolean}
            word: {type: boolean, description: "No letter, mark, digit or `_` may be directly before or after the text, as with `grep -w`. Only with `contains` and a text that is not empty. An index can serve such a search."}
        conditions: {type: array, items: {type: string}, description: "Each as for `--where`, so one may join several with `and`."}
        key: {type: string}
        keyPartition: {type: boolean}
        latest: {type: boolean, description: "Only each key's last record in its partition, and no deleted keys. The filter sees only that record."}
        by: {type: array, maxItems: 8, items: {$ref: "#/components/schemas/Target"}, description: Count the matches for each value of these.}
        stats:
          type: array
          maxItems: 16
          description: "Each as for `--stat`: `sum`, `min`, `max`, `avg`, `distinct`, `p50`, `p95` or `p99`, a colon and a target."
          items: {type: string}
        fields: {type: boolean, description: "Describe the matches' fields, as `sluice fields` does."}
        top: {type: integer, description: "Only this many of the largest groups. With `fields`, how many values to give for each: 5 by default, and 100 at most."}
        sort: {enum: [time], description: "Merge the matches into one timeline, which comes at the end. A topic that cannot be read goes to `failedTopics`."}
        keySerde: {type: string}
        valueSerde: {type: string}
        avroNulls: {enum: [show, hide]}
        avroUnions: {enum: [plain, short, full]}
        limit: {type: integer}
        maxScan: {oneOf: [{type: integer}, {const: none}], description: It is lowered to the server's cap.}
        maxTime: {type: string, description: A duration or `none`. It is lowered to the server's cap.}
        maxRate: {type: integer, description: Bytes a second. It is refused on a masked topic.}
        brokerTimeout: {type: string}
        noIndex: {type: boolean, description: "Scan everything, even where there is an index."}

    ReadRequest:
      allOf:
        - {$ref: "#/components/schemas/Search"}
        - type: object
          properties:
            preview: {type: integer, minimum: 64, maximum: 1048576, description: "The most bytes of a key, a value or the headers that an event holds. 16384 by default."}
            count: {type: boolean, description: Send no `record` events. Not with a summary.}

    PrintRequest:
      allOf:
        - {$ref: "#/components/schemas/Search"}
        - type: object
          properties:
            form: {enum: [table, json, value, csv], description: "`json` by default."}
            format: {type: string, description: "As for `-f`, in place of a form."}
            terminal: {type: boolean}
            colour: {type: boolean}
            width: {type: integer, minimum: 0, maximum: 10000, description: "The terminal's columns, which a table is fitted to. 0 if that is unknown."}
            select: {$ref: "#/components/schemas/Selection"}
            count: {type: boolean, description: Send no `output` events. Not with a summary.}

    ExportRequest:
      allOf:
        - {$ref: "#/components/schemas/Search"}
        - type: object
          required: [form]
          properties:
            form: {enum: [export, json, csv, value]}
            select: {$ref: "#/components/schemas/Selection"}
            events: {type: boolean}

    Header:
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: [string, "null"]}
        nameBase64: {type: string, description: Only when it is not UTF-8.}
        valueBase64: {type: string, description: Only when it is not UTF-8.}

    Record:
      type: object
      description: Keys and values are the decoded text, so no number in them is rounded.
      required: [topic, partition, offset, timestamp, key, value, headers, keySerde, valueSerde, keySize, valueSize]
      properties:
        topic: {type: string}
        partition: {type: integer}
        offset: {type: integer}
        timestamp: {type: integer, description: -1 for none.}
        key: {type: [string, "null"]}
        value: {type: [string, "null"]}
        headers: {type: array, items: {$ref: "#/components/schemas/Header"}}
        keySerde: {type: string}
        valueSerde: {type: string}
        keySize: {type: integer, description: "The stored bytes, or the masked text's. -1 for null."}
        valueSize: {type: integer}
        keySchemaId: {type: integer}
        valueSchemaId: {type: integer}
        keyNote: {type: string, description: "Why it fell back to text or is withheld, or what it leaves out."}
        valueNote: {type: string}

    WholeRecord:
      allOf:
        - {$ref: "#/components/schemas/Record"}
        - type: object
          required: [keyBase64, valueBase64, marks]
          properties:
            keyBase64: {type: [string, "null"], description: "The bytes before decoding, or the masked text's."}
            valueBase64: {type: [string, "null"]}
            marks:
              type: array
              description: What masks have changed.
              items:
                type: object
                required: [part, at, mask]
                properties:
                  part: {enum: [key, value, header]}
                  at: {type: string, description: "A JSON Pointer, empty for the whole part; or a header's name."}
                  mask: {type: string}

    StartEvent:
      type: object
      required: [type, topics, maxScan, maxSeconds]
      properties:
        type: {const: start}
        topics:
          type: array
          items:
            type: object
            required: [name, masks]
            properties: {name: {type: string}, masks: {type: array, items: {type: string}}}
        maxScan: {type: [integer, "null"], description: The ceiling in force.}
        maxSeconds: {type: [number, "null"]}
        from: {type: integer, description: "The request's `from`, as the server read it."}
        to: {type: integer}

    RecordEvent:
      allOf:
        - {$ref: "#/components/schemas/Record"}
        - type: object
          required: [type]
          properties:
            type: {const: record}
            cut: {type: array, items: {enum: [key, value, headers]}, description: The parts that are only previews.}

    GroupEvent:
      type: object
      description: >-
        The matches that share a value for each of `by`. The largest group comes first, or with a
        time target the earliest. Numbers are exact, so they may have more digits than a double.
      required: [type, by, count]
      properties:
        type: {const: group}
        by: {type: array, items: {}, description: "A JSON value for each target. A missing field is null, and a time is epoch milliseconds."}
        count: {type: integer}
        stats:
          type: object
          description: By each one's name in the request. Null when the group has no number to take it of.
          additionalProperties: {type: [number, "null"]}
        partial: {const: true, description: "The read stopped at a ceiling, so this is of only a part of the range."}

    FieldEvent:
      type: object
      description: What the matches have at one path. The value's paths come first, then the key, then the headers.
      required: [type, path, count, records, types, distinct, top, error, example]
      properties:
        type: {const: field}
        path: {type: string, description: "As a condition or `by` takes it, such as `$.items[*].sku`, `key` or `header:trace-id`."}
        count: {type: integer, description: "The records that have it, be it null."}
        records: {type: integer, description: All the records that were described.}
        types:
          type: object
          description: "How many records have each of null, boolean, number, string, array and object there."
          additionalProperties: {type: integer}
        distinct: {type: [integer, "null"], description: Null when the values were too many to count each one.}
        top:
          type: array
          description: The commonest values that are not arrays or objects.
          items:
            type: object
            required: [value, count]
            properties: {value: {}, count: {type: integer}}
        error: {type: integer, description: "Each count in `top` may be too low by up to this. With 0 it is exact."}
        example: {description: "One value that is not null, if there is one. A long one is cut short."}
        partial: {const: true, description: "The read stopped at a ceiling, so this is of only a part of the range."}

    Counts:
      type: object
      description: What a read has covered so far, and what it missed or saw imperfectly.
      required: [scanned, skipped, matched, bytes, seconds, fallbacks, partial, framed, lost, heldBack]
      properties:
        scanned: {type: integer}
        skipped: {type: integer, description: "Offsets that an index ruled out. They are not in `scanned`, and do not count against `maxScan`."}
        indexNote: {type: string, description: "Why an index could not be used, such as `scanned where the index of orders could not be used: a file is damaged`. No match is missed because of it."}
        wordHint: {const: true, description: "This is a `contains` search without `word`, most of its range is indexed, and the index would serve it with `word`."}
        matched: {type: integer}
        bytes: {type: [integer, "null"], description: Null for a masked reader.}
        seconds: {type: number}
        fallbacks: {type: integer, description: Keys and values that did not fit their serde and were taken as text.}
        fallbackNote: {type: string}
        partial: {type: integer, description: "Keys and values that were withheld, or not decoded exactly."}
        partialNote: {type: string}
        framed: {type: integer, description: "Values in the registry's framing that were taken as text, and so not properly searched."}
        lost: {$ref: "#/components/schemas/OffsetCounts"}
        heldBack: {$ref: "#/components/schemas/OffsetCounts"}
        passed:
          type: array
          description: What could not be read, and was left out because `pass` named it.
          items:
            allOf:
              - {$ref: "#/components/schemas/RecordPlace"}
              - type: object
                properties:
                  lastOffset: {type: integer, description: "Only when several offsets in a row were left out, as in a corrupt batch."}
        unsearched:
          type: array
          description: Keys and values that the search could not look into, by topic and likely format.
          items:
            type: object
            required: [topic, part, count, format, warning]
            properties:
              topic: {type: string}
              part: {enum: [key, value]}
              count: {type: integer}
              format: {enum: [text, broken-json, framed, gzip, base64-gzip, zstd, lz4, snappy, zlib, utf-16, java, avro-file, binary, unfit, partial]}
              warning: {type: string, description: "The same in words, such as `3 values of orders could not be searched: likely compressed with gzip`."}
        failedTopics:
          type: array
          description: "With `sort`, the topics that could not be read, or not to their end."
          items:
            type: object
            required: [topic, reason]
            properties: {topic: {type: string}, reason: {type: string}}
        keyless: {type: integer, description: Records that `latest` left out because they have no key.}
        groups: {type: integer, description: "At the end of a summary, how many groups there were before `top`."}
        notNumbers:
          type: array
          description: Values that a statistic left out because they were not numbers. Nulls are not counted.
          items:
            type: object
            required: [stat, count]
            properties: {stat: {type: string}, count: {type: integer}}
        absent:
          type: array
          description: The targets of `by` and `stats` that no match had, not even as a null. They are often misspelt.
          items: {type: string}
        moreFields: {const: true, description: The records had more paths than a list of fields holds.}

    ProgressEvent:
      description: One comes at the start, then about five a second, or one a second while nothing changes.
      allOf:
        - {$ref: "#/components/schemas/Counts"}
        - type: object
          required: [type, share]
          properties:
            type: {const: progress}
            share: {type: [number, "null"], description: From 0 to 1. Null while following.}
            cursor: {type: string, description: "Continues after all that came before this event, for a client that leaves. It is sent only when it has changed, so keep the last one."}

    OutputEvent:
      type: object
      required: [type, bytes]
      properties:
        type: {const: output}
        bytes: {type: integer, description: How many raw bytes follow this line.}

    OffsetCounts:
      type: array
      items:
        type: object
        required: [topic, partition, offsets]
        properties: {topic: {type: string}, partition: {type: integer}, offsets: {type: integer}}

    EndEvent:
      allOf:
        - {$ref: "#/components/schemas/Counts"}
        - type: object
          required: [type, stop, complete, cursor, fetcher]
          properties:
            type: {const: end}
            stop: {enum: [end, limit, lateness, scan-ceiling, time-ceiling, cancelled, error]}
            complete: {type: boolean, description: "The whole range was searched: it reached the end, retention took nothing, nothing was `passed` or `unsearched`, no topic failed, and no filter or summary met a value that was withheld or `framed`."}
            cursor: {type: [string, "null"], description: Continues the read.}
            fetcher: {enum: [direct, librdkafka]}
            failedAt:
              description: "The record that `error` is about, if it is about one. To go on, send it in `pass`, with the cursor."
              allOf: [{$ref: "#/components/schemas/RecordPlace"}]
            blankColumns: {type: array, items: {type: integer}, description: The indexes in `select` of the targets that no record had.}
            error: {$ref: "#/components/schemas/Problem"}

    ReadEvent:
      oneOf:
        - {$ref: "#/components/schemas/StartEvent"}
        - {$ref: "#/components/schemas/RecordEvent"}
        - {$ref: "#/components/schemas/GroupEvent"}
        - {$ref: "#/components/schemas/FieldEvent"}
        - {$ref: "#/components/schemas/ProgressEvent"}
        - {$ref: "#/components/schemas/EndEvent"}

    OutputStreamEvent:
      oneOf:
        - {$ref: "#/components/schemas/StartEvent"}
        - {$ref: "#/components/schemas/OutputEvent"}
        - {$ref: "#/components/schemas/ProgressEvent"}
        - {$ref: "#/components/schemas/EndEvent"}

    ProduceRequest:
      type: object
      description: Text may have the variables of `sluice produce`.
      required: [value]
      properties:
        key: {type: [string, "null"]}
        value: {type: [string, "null"], description: Null sends a tombstone.}
        headers:
          type: array
          maxItems: 10000
          items:
            type: object
            required: [name]
            properties: {name: {type: string}, value: {type: [string, "null"]}}
        partition: {type: integer}
        timestamp: {$ref: "#/components/schemas/Time"}
        keySerde: {type: string}
        valueSerde: {type: string}
        keySubject: {type: string}
        valueSubject: {type: string}
        force: {type: boolean, description: "Send a key or value that is not in the topic's format. To name a serde or a subject does the same for that side."}
        lenient: {type: boolean, description: "Leave out the members that the schema lacks, with a warning for each. Otherwise they are refused."}
        keepTimestamps: {type: boolean, description: "Send a timestamp that is past the topic's retention, or in 1970."}
        repeat: {type: integer, minimum: 1, maximum: 100000}
        compression: {enum: [none, gzip, snappy, lz4, zstd]}
        dryRun: {type: boolean, description: "Check the records, and send nothing."}

    UploadOptions:
      type: object
      description: Each member is the flag of `sluice produce` with the same name. With `value` or `nullValue`, no input follows.
      properties:
        input: {enum: [lines, json, csv, export]}
        whole: {type: boolean, description: "Receive all of the input, up to `max_upload`, and check it before anything is sent."}
        keyDelimiter: {type: string, description: It has no escapes.}
        binary: {type: boolean}
        encoding: {type: string, description: "Of the input, such as `windows-1250`. By default UTF-8, or what a byte order mark says."}
        asValues: {type: boolean}
        keyField: {type: string}
        csvDelimiter: {type: string, description: One character.}
        skipLines: {type: integer, minimum: 0}
        emptyValue: {enum: [tombstone, text]}
        stream: {type: boolean}
        force: {type: boolean}
        lenient: {type: boolean}
        keepTimestamps: {type: boolean}
        key: {type: string}
        nullKey: {type: boolean}
        value: {type: string}
        nullValue: {type: boolean}
        repeat: {type: integer, minimum: 1, maximum: 1000000000}
        headers: {$ref: "#/components/schemas/ProduceRequest/properties/headers"}
        base64: {type: boolean, description: "`key`, `value`, `keyDelimiter` and the headers' names and values are Base64, for text that is not UTF-8."}
        partition: {type: integer}
        keepPartitions: {type: boolean}
        timestamp: {$ref: "#/components/schemas/Time"}
        keySerde: {type: string}
        valueSerde: {type: string}
        keySubject: {type: string}
        valueSubject: {type: string}
        compression: {enum: [none, gzip, snappy, lz4, zstd]}
        rate: {type: number, description: Records a second.}
        brokerTimeout: {type: [number, string], description: "Seconds, or such as `30s`. At most ten minutes."}
        dryRun: {type: boolean, description: "Send nothing, and give the records as an export."}

    UploadEvent:
      oneOf:
        - type: object
          required: [type, id]
          properties: {type: {const: start}, id: {type: string}}
        - type: object
          required: [type, message]
          properties: {type: {const: warning}, message: {type: string}}
        - type: object
          description: About once a second.
          required: [type, received]
          properties: {type: {const: progress}, received: {type: integer, description: Bytes of the body.}}
        - {$ref: "#/components/schemas/OutputEvent"}
        - allOf:
            - {$ref: "#/components/schemas/Deliveries"}
            - {type: object, required: [type], properties: {type: {const: end}}}

    ReplayRequest:
      type: object
      required: [topic, records, to]
      properties:
        topic: {type: string}
        records:
          type: array
          description: In any order, as each partition's are sent by offset. None may be there twice. If one is gone, nothing is sent.
          minItems: 1
          maxItems: 10000
          items:
            type: object
            required: [partition, offset]
            properties: {partition: {type: integer}, offset: {type: integer}}
        isolation: {enum: [committed, uncommitted]}
        to: {type: string, description: The target topic.}
        toCluster: {type: string}
        keepPartitions: {type: boolean}
        restamp: {type: boolean, description: Give each record the time of sending.}
        keepTimestamps: {type: boolean, description: "Keep timestamps even if they are past the target's retention. Not with `restamp`."}
        force: {type: boolean, description: Send records that are not in the target's format.}
        allowUnmasked: {type: boolean, description: Send to a topic that lacks a mask of the source.}
        dryRun: {type: boolean, description: "Read and check the records, give the warnings, and send nothing."}
        events: {type: boolean, description: Report progress about five times a second.}

    ReplayEvent:
      oneOf:
        - type: object
          required: [type, read, taken]
          properties:
            type: {const: progress}
            read: {type: integer, description: Records that were read from the source.}
            taken: {type: integer, description: Records that were handed on to the target.}
        - allOf:
            - {$ref: "#/components/schemas/Written"}
            - {type: object, required: [type], properties: {type: {const: end}}}

    Written:
      allOf:
        - {$ref: "#/components/schemas/Deliveries"}
        - {type: object, required: [warnings], properties: {warnings: {type: array, items: {type: string}}}}

    Deliveries:
      type: object
      required: [taken, sent, inDoubt]
      properties:
        taken: {type: integer, description: Records that were checked and handed on.}
        sent: {type: integer, description: Records that the broker acknowledged.}
        inDoubt: {type: integer, description: "Records that went out and got no answer, so the broker may have them."}
        firstMissing: {type: integer, description: "The line of the first record without an acknowledgement, or its number from 1. All before it arrived."}
        error: {$ref: "#/components/schemas/Problem"}

    SearchDraft:
      type: object
      required: [name, cluster, search]
      properties:
        name: {type: string}
        cluster: {type: string}
        search: {$ref: "#/components/schemas/Search"}
        view: {type: object, additionalProperties: true, description: "Kept as it is, for a client's own settings."}

    SavedSearch:
      allOf:
        - {$ref: "#/components/schemas/SearchDraft"}
        - {type: object, required: [id, updated], properties: {id: {type: integer}, updated: {type: integer}}}

    RpcResponse:
      type: object
      required: [jsonrpc, id]
      properties:
        jsonrpc: {const: "2.0"}
        id: {type: [string, number, "null"]}
        result: {type: object, additionalProperties: true}
        error:
          type: object
          required: [code, message]
          properties: {code: {type: integer}, message: {type: string}, data: {}}

    AuditEntry:
      type: object
      required: [id, time, user, via, address, action, outcome, topics, details]
      properties:
        id: {type: integer}
        time: {type: string, description: "ISO 8601, in UTC."}
        user: {type: [string, "null"]}
        via: {enum: [session, token, proxy, anonymous, cli, null]}
        address: {type: [string, "null"]}
        action: {type: string}
        outcome: {enum: [started, done, refused, failed]}
        reason: {type: string, description: A problem's code.}
        cluster: {type: string}
        topics: {type: array, items: {type: string}}
        began: {type: integer, description: The `started` entry that this one closes.}
        details: {type: object, additionalProperties: true, description: "They depend on the action. The end of a read has `scanned` and `matched`, and `skipped` if an index ruled out any offsets."}
