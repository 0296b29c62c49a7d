-- jeeflow's eight tables on MySQL, as the family deploys them: the default collation,
-- no key but the primary one, and ids supplied by the application.

CREATE TABLE wf_process_define (
    id                  BIGINT NOT NULL PRIMARY KEY,
    name                VARCHAR(64) NOT NULL,
    display_name        VARCHAR(100) NOT NULL,
    type                VARCHAR(32),
    state               INT,
    content             BLOB,
    version             INT,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_define_name (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_instance (
    id                  BIGINT NOT NULL PRIMARY KEY,
    parent_id           BIGINT,
    process_define_id   BIGINT,
    state               INT,
    parent_node_name    VARCHAR(100),
    business_no         VARCHAR(64),
    operator            VARCHAR(64),
    expire_time         DATETIME(3),
    variable            TEXT,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_instance_pfid (process_define_id),
    KEY idx_process_instance_operator (operator)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_task (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_instance_id BIGINT NOT NULL,
    task_name           VARCHAR(100) NOT NULL,
    display_name        VARCHAR(100) NOT NULL,
    task_type           INT,
    perform_type        INT,
    task_state          INT,
    operator            VARCHAR(64),
    finish_time         DATETIME(3),
    expire_time         DATETIME(3),
    form_key            VARCHAR(100),
    task_parent_id      BIGINT,
    variable            TEXT,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_task_piid (process_instance_id),
    KEY idx_process_task_name (task_name),
    KEY idx_process_task_operator (operator)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_task_actor (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_task_id     BIGINT NOT NULL,
    actor_id            VARCHAR(64) NOT NULL,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    KEY idx_process_task_actor_ptid (process_task_id),
    KEY idx_process_task_actor_aid (actor_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_cc_instance (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_instance_id BIGINT NOT NULL,
    actor_id            VARCHAR(64) NOT NULL,
    state               INT DEFAULT 0,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_cc_instance_piid (process_instance_id),
    KEY idx_process_cc_instance_aid (actor_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_design (
    id                  BIGINT NOT NULL PRIMARY KEY,
    name                VARCHAR(100) NOT NULL,
    display_name        VARCHAR(200) NOT NULL,
    type                VARCHAR(50) DEFAULT 'approval',
    icon                VARCHAR(200),
    is_deployed         INT DEFAULT 0,
    remark              TEXT,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_design_name (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_design_his (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_design_id   BIGINT NOT NULL,
    content             BLOB,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    KEY idx_process_design_his_pdid (process_design_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE wf_process_surrogate (
    id                  BIGINT NOT NULL PRIMARY KEY,
    process_name        VARCHAR(100),
    operator            VARCHAR(64) NOT NULL,
    surrogate           VARCHAR(64) NOT NULL,
    start_time          DATETIME(3),
    end_time            DATETIME(3),
    enabled             INT DEFAULT 1,
    create_time         DATETIME(3),
    create_user         VARCHAR(64),
    update_time         DATETIME(3),
    update_user         VARCHAR(64),
    KEY idx_process_surrogate_op (operator),
    KEY idx_process_surrogate_sur (surrogate)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
