-- jeeflow's eight tables on SQLite. Times are text. `id` is BIGINT, because an INTEGER
-- primary key would generate the id that an application forgot to supply.

CREATE TABLE wf_process_define (
    id                  BIGINT NOT NULL PRIMARY KEY,
    name                VARCHAR(64) NOT NULL,
    display_name        VARCHAR(100) NOT NULL,
    type                VARCHAR(32),
    state               INT,
    content             TEXT,
    version             INT,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_define_name ON wf_process_define (name);

CREATE TABLE wf_process_instance (
    id                  BIGINT NOT NULL PRIMARY KEY,
    parent_id           BIGINT,
    process_define_id   BIGINT,
    state               INT,
    parent_node_name    VARCHAR(100),
    business_no         VARCHAR(64),
    operator            VARCHAR(64),
    expire_time         TEXT,
    variable            TEXT,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_instance_pfid ON wf_process_instance (process_define_id);
CREATE INDEX idx_process_instance_operator ON wf_process_instance (operator);

CREATE TABLE wf_process_task (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_instance_id BIGINT NOT NULL,
    task_name           VARCHAR(100) NOT NULL,
    display_name        VARCHAR(100) NOT NULL,
    task_type           INT,
    perform_type        INT,
    task_state          INT,
    operator            VARCHAR(64),
    finish_time         TEXT,
    expire_time         TEXT,
    form_key            VARCHAR(100),
    task_parent_id      BIGINT,
    variable            TEXT,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_task_piid ON wf_process_task (process_instance_id);
CREATE INDEX idx_process_task_name ON wf_process_task (task_name);
CREATE INDEX idx_process_task_operator ON wf_process_task (operator);

CREATE TABLE wf_process_task_actor (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_task_id     BIGINT NOT NULL,
    actor_id            VARCHAR(64) NOT NULL,
    create_time         TEXT,
    create_user         VARCHAR(64)
);
CREATE INDEX idx_process_task_actor_ptid ON wf_process_task_actor (process_task_id);
CREATE INDEX idx_process_task_actor_aid ON wf_process_task_actor (actor_id);

CREATE TABLE wf_process_cc_instance (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_instance_id BIGINT NOT NULL,
    actor_id            VARCHAR(64) NOT NULL,
    state               INT DEFAULT 0,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_cc_instance_piid ON wf_process_cc_instance (process_instance_id);
CREATE INDEX idx_process_cc_instance_aid ON wf_process_cc_instance (actor_id);

CREATE TABLE wf_process_design (
    id                  BIGINT NOT NULL PRIMARY KEY,
    name                VARCHAR(100) NOT NULL,
    display_name        VARCHAR(200) NOT NULL,
    type                VARCHAR(50) DEFAULT 'approval',
    icon                VARCHAR(200),
    is_deployed         INT DEFAULT 0,
    remark              TEXT,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_design_name ON wf_process_design (name);

CREATE TABLE wf_process_design_his (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_design_id   BIGINT NOT NULL,
    content             TEXT,
    create_time         TEXT,
    create_user         VARCHAR(64)
);
CREATE INDEX idx_process_design_his_pdid ON wf_process_design_his (process_design_id);

CREATE TABLE wf_process_surrogate (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_name        VARCHAR(100),
    operator            VARCHAR(64) NOT NULL,
    surrogate           VARCHAR(64) NOT NULL,
    start_time          TEXT,
    end_time            TEXT,
    enabled             INT DEFAULT 1,
    create_time         TEXT,
    create_user         VARCHAR(64),
    update_time         TEXT,
    update_user         VARCHAR(64)
);
CREATE INDEX idx_process_surrogate_op ON wf_process_surrogate (operator);
CREATE INDEX idx_process_surrogate_sur ON wf_process_surrogate (surrogate);
