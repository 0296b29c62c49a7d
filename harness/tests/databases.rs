//! Servers and scratch databases: on SQLite always, and on MySQL and Postgres where configured.

mod databases {
    mod containers;
    mod faults;
    mod rows;
    mod schemas;
    mod specs;
    mod support;
}
