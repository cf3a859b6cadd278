--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: procrastinate_job_event_type; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);


--
-- Name: procrastinate_job_status; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);


--
-- Name: procrastinate_job_to_defer_v1; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);


--
-- Name: procrastinate_cancel_job_v1(bigint, boolean, boolean); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status = 'todo'
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        IF abort THEN
            UPDATE procrastinate_jobs
            SET abort_requested = true,
                status = CASE status
                    WHEN 'todo' THEN 'cancelled'::procrastinate_job_status ELSE status
                END
            WHERE id = job_id AND status IN ('todo', 'doing')
            RETURNING id INTO _job_id;
        ELSE
            UPDATE procrastinate_jobs
            SET status = 'cancelled'::procrastinate_job_status
            WHERE id = job_id AND status = 'todo'
            RETURNING id INTO _job_id;
        END IF;
    END IF;
    RETURN _job_id;
END;
$$;


--
-- Name: procrastinate_defer_jobs_v1(public.procrastinate_job_to_defer_v1[]); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    job_ids bigint[];
BEGIN
    WITH inserted_jobs AS (
        INSERT INTO procrastinate_jobs (queue_name, task_name, priority, lock, queueing_lock, args, scheduled_at)
        SELECT (job).queue_name,
               (job).task_name,
               (job).priority,
               (job).lock,
               (job).queueing_lock,
               (job).args,
               (job).scheduled_at
        FROM unnest(jobs) AS job
        RETURNING id
    )
    SELECT array_agg(id) FROM inserted_jobs INTO job_ids;

    RETURN job_ids;
END;
$$;


--
-- Name: procrastinate_defer_periodic_job_v2(character varying, character varying, character varying, character varying, integer, character varying, bigint, jsonb); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
	_job_id bigint;
	_defer_id bigint;
BEGIN
    INSERT
        INTO procrastinate_periodic_defers (task_name, periodic_id, defer_timestamp)
        VALUES (_task_name, _periodic_id, _defer_timestamp)
        ON CONFLICT DO NOTHING
        RETURNING id into _defer_id;

    IF _defer_id IS NULL THEN
        RETURN NULL;
    END IF;

    UPDATE procrastinate_periodic_defers
        SET job_id = (
            SELECT COALESCE((
                SELECT unnest(procrastinate_defer_jobs_v1(
                    ARRAY[
                        ROW(
                            _queue_name,
                            _task_name,
                            _priority,
                            _lock,
                            _queueing_lock,
                            _args,
                            NULL::timestamptz
                        )
                    ]::procrastinate_job_to_defer_v1[]
                ))
            ), NULL)
        )
        WHERE id = _defer_id
        RETURNING job_id INTO _job_id;

    DELETE
        FROM procrastinate_periodic_defers
        USING (
            SELECT id
            FROM procrastinate_periodic_defers
            WHERE procrastinate_periodic_defers.task_name = _task_name
            AND procrastinate_periodic_defers.periodic_id = _periodic_id
            AND procrastinate_periodic_defers.defer_timestamp < _defer_timestamp
            ORDER BY id
            FOR UPDATE
        ) to_delete
        WHERE procrastinate_periodic_defers.id = to_delete.id;

    RETURN _job_id;
END;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: procrastinate_jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);


--
-- Name: procrastinate_fetch_job_v2(character varying[], bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$
DECLARE
	found_jobs procrastinate_jobs;
BEGIN
    WITH candidate AS (
        SELECT jobs.*
            FROM procrastinate_jobs AS jobs
            WHERE
                -- reject the job if its lock has earlier or higher priority jobs
                NOT EXISTS (
                    SELECT 1
                        FROM procrastinate_jobs AS other_jobs
                        WHERE
                            jobs.lock IS NOT NULL
                            AND other_jobs.lock = jobs.lock
                            AND (
                                -- job with same lock is already running
                                other_jobs.status = 'doing'
                                OR
                                -- job with same lock is waiting and has higher priority (or same priority but was queued first)
                                (
                                    other_jobs.status = 'todo'
                                    AND (
                                        other_jobs.priority > jobs.priority
                                        OR (
                                        other_jobs.priority = jobs.priority
                                        AND other_jobs.id < jobs.id
                                        )
                                    )
                                )
                            )
                )
                AND jobs.status = 'todo'
                AND (target_queue_names IS NULL OR jobs.queue_name = ANY( target_queue_names ))
                AND (jobs.scheduled_at IS NULL OR jobs.scheduled_at <= now())
            ORDER BY jobs.priority DESC, jobs.id ASC LIMIT 1
            FOR UPDATE OF jobs SKIP LOCKED
    )
    UPDATE procrastinate_jobs
        SET status = 'doing', worker_id = p_worker_id
        FROM candidate
        WHERE procrastinate_jobs.id = candidate.id
        RETURNING procrastinate_jobs.* INTO found_jobs;

 RETURN found_jobs;
END;
$$;


--
-- Name: procrastinate_finish_job_v1(bigint, public.procrastinate_job_status, boolean); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
BEGIN
    IF end_status NOT IN ('succeeded', 'failed', 'aborted') THEN
        RAISE 'End status should be either "succeeded", "failed" or "aborted" (job id: %)', job_id;
    END IF;
    IF delete_job THEN
        DELETE FROM procrastinate_jobs
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = end_status,
            abort_requested = false,
            attempts = CASE status
                WHEN 'doing' THEN attempts + 1 ELSE attempts
            END
        WHERE id = job_id AND status IN ('todo', 'doing')
        RETURNING id INTO _job_id;
    END IF;
    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" or "todo" status (job id: %)', job_id;
    END IF;
END;
$$;


--
-- Name: procrastinate_notify_queue_abort_job_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'abort_job_requested', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;


--
-- Name: procrastinate_notify_queue_job_inserted_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    payload TEXT;
BEGIN
    SELECT json_build_object('type', 'job_inserted', 'job_id', NEW.id)::text INTO payload;
	PERFORM pg_notify('procrastinate_queue_v1#' || NEW.queue_name, payload);
	PERFORM pg_notify('procrastinate_any_queue_v1', payload);
	RETURN NEW;
END;
$$;


--
-- Name: procrastinate_prune_stalled_workers_v1(double precision); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    DELETE FROM procrastinate_workers
    WHERE last_heartbeat < NOW() - (seconds_since_heartbeat || 'SECOND')::INTERVAL
    RETURNING procrastinate_workers.id;
END;
$$;


--
-- Name: procrastinate_register_worker_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY
    INSERT INTO procrastinate_workers DEFAULT VALUES
    RETURNING procrastinate_workers.id;
END;
$$;


--
-- Name: procrastinate_retry_job_v1(bigint, timestamp with time zone, integer, character varying, character varying); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
BEGIN
    SELECT abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status = 'doing'
    FOR UPDATE
    INTO _abort_requested;
    IF _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    END IF;

    IF _job_id IS NULL THEN
        RAISE 'Job was not found or not in "doing" status (job id: %)', job_id;
    END IF;
END;
$$;


--
-- Name: procrastinate_retry_job_v2(bigint, timestamp with time zone, integer, character varying, character varying); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    _job_id bigint;
    _abort_requested boolean;
    _current_status procrastinate_job_status;
BEGIN
    SELECT status, abort_requested FROM procrastinate_jobs
    WHERE id = job_id AND status IN ('doing', 'failed')
    FOR UPDATE
    INTO _current_status, _abort_requested;
    IF _current_status = 'doing' AND _abort_requested THEN
        UPDATE procrastinate_jobs
        SET status = 'failed'::procrastinate_job_status
        WHERE id = job_id AND status = 'doing'
        RETURNING id INTO _job_id;
    ELSE
        UPDATE procrastinate_jobs
        SET status = 'todo'::procrastinate_job_status,
            attempts = attempts + 1,
            scheduled_at = retry_at,
            priority = COALESCE(new_priority, priority),
            queue_name = COALESCE(new_queue_name, queue_name),
            lock = COALESCE(new_lock, lock)
        WHERE id = job_id AND status IN ('doing', 'failed')
        RETURNING id INTO _job_id;
    END IF;

    IF _job_id IS NULL THEN
        RAISE 'Job was not found or has an invalid status to retry (job id: %)', job_id;
    END IF;

END;
$$;


--
-- Name: procrastinate_trigger_abort_requested_events_procedure_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'abort_requested'::procrastinate_job_event_type);
    RETURN NEW;
END;
$$;


--
-- Name: procrastinate_trigger_function_scheduled_events_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type, at)
        VALUES (NEW.id, 'scheduled'::procrastinate_job_event_type, NEW.scheduled_at);

	RETURN NEW;
END;
$$;


--
-- Name: procrastinate_trigger_function_status_events_insert_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO procrastinate_events(job_id, type)
        VALUES (NEW.id, 'deferred'::procrastinate_job_event_type);
	RETURN NEW;
END;
$$;


--
-- Name: procrastinate_trigger_function_status_events_update_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    WITH t AS (
        SELECT CASE
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND NEW.status = 'doing'::procrastinate_job_status
                THEN 'started'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'deferred_for_retry'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'failed'::procrastinate_job_status
                THEN 'failed'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'succeeded'::procrastinate_job_status
                THEN 'succeeded'::procrastinate_job_event_type
            WHEN OLD.status = 'todo'::procrastinate_job_status
                AND (
                    NEW.status = 'cancelled'::procrastinate_job_status
                    OR NEW.status = 'failed'::procrastinate_job_status
                    OR NEW.status = 'succeeded'::procrastinate_job_status
                )
                THEN 'cancelled'::procrastinate_job_event_type
            WHEN OLD.status = 'doing'::procrastinate_job_status
                AND NEW.status = 'aborted'::procrastinate_job_status
                THEN 'aborted'::procrastinate_job_event_type
            WHEN OLD.status = 'failed'::procrastinate_job_status
                AND NEW.status = 'todo'::procrastinate_job_status
                THEN 'retried'::procrastinate_job_event_type
            ELSE NULL
        END as event_type
    )
    INSERT INTO procrastinate_events(job_id, type)
        SELECT NEW.id, t.event_type
        FROM t
        WHERE t.event_type IS NOT NULL;
	RETURN NEW;
END;
$$;


--
-- Name: procrastinate_unlink_periodic_defers_v1(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_periodic_defers
    SET job_id = NULL
    WHERE job_id = OLD.id;
    RETURN OLD;
END;
$$;


--
-- Name: procrastinate_unregister_worker_v1(bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM procrastinate_workers
    WHERE id = worker_id;
END;
$$;


--
-- Name: procrastinate_update_heartbeat_v1(bigint); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE procrastinate_workers
    SET last_heartbeat = NOW()
    WHERE id = worker_id;
END;
$$;


--
-- Name: alembic_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: chores; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.chores (
    name text NOT NULL,
    at double precision NOT NULL,
    notes text
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    number bigint NOT NULL,
    id text NOT NULL,
    received_at double precision NOT NULL,
    event bytea NOT NULL
);


--
-- Name: deliveries_number_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.deliveries_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: deliveries_number_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.deliveries_number_seq OWNED BY public.deliveries.number;


--
-- Name: due; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.due (
    repository bigint NOT NULL,
    subject text NOT NULL,
    at double precision NOT NULL,
    asked integer NOT NULL,
    fresh boolean NOT NULL,
    failures integer NOT NULL,
    cause text,
    delivery text,
    rests_until double precision
);


--
-- Name: hosted_runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.hosted_runs (
    id text NOT NULL,
    repository bigint NOT NULL,
    subject text NOT NULL,
    work bytea NOT NULL,
    revision text NOT NULL,
    state text NOT NULL,
    queued_at double precision NOT NULL,
    reason text
);


--
-- Name: ledger_lines; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_lines (
    repository bigint NOT NULL,
    subject text NOT NULL,
    "position" integer NOT NULL,
    line bytea NOT NULL
);


--
-- Name: live_logs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.live_logs (
    run text NOT NULL,
    start integer NOT NULL,
    data bytea NOT NULL
);


--
-- Name: pauses; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pauses (
    installation bigint NOT NULL,
    until double precision NOT NULL
);


--
-- Name: procrastinate_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);


--
-- Name: procrastinate_events_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: procrastinate_events_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;


--
-- Name: procrastinate_jobs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: procrastinate_jobs_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;


--
-- Name: procrastinate_periodic_defers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);


--
-- Name: procrastinate_periodic_defers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: procrastinate_periodic_defers_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;


--
-- Name: procrastinate_workers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: procrastinate_workers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: repositories; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.repositories (
    id bigint NOT NULL,
    installation bigint NOT NULL,
    name text NOT NULL,
    lower_name text NOT NULL,
    default_branch text NOT NULL,
    private boolean NOT NULL,
    installed boolean NOT NULL
);


--
-- Name: topics; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.topics (
    repository bigint NOT NULL,
    subject text NOT NULL,
    topic text NOT NULL
);


--
-- Name: watches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.watches (
    repository bigint NOT NULL,
    subject text NOT NULL,
    watch bytea NOT NULL,
    verdict bytea
);


--
-- Name: deliveries number; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries ALTER COLUMN number SET DEFAULT nextval('public.deliveries_number_seq'::regclass);


--
-- Name: procrastinate_events id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);


--
-- Name: procrastinate_jobs id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);


--
-- Name: procrastinate_periodic_defers id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0001');


--
-- Data for Name: chores; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES (1, '191a8af9-dedb-45f3-9c2d-e605763c0a33', 1798269817.3653517, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c226e616d65223a227265636f7264222c227374617465223a22656e646564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (2, '185f73a0-fb35-4d76-9abd-5e169e132c1b', 1798269817.373808, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c226e616d65223a6e756c6c2c227374617465223a22656e646564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (3, 'b43be8ae-fce6-47d6-8420-c8af04b9bda4', 1798269817.3812778, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c226e616d65223a227265636f7264222c227374617465223a22656e646564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (4, '00decc15-5fed-44f8-a2dd-38c34c7fa450', 1798269817.388462, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c226e616d65223a6e756c6c2c227374617465223a22656e646564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (5, '8fd9ff00-6ac7-4113-a6c7-e41c889fac16', 1798269817.3960445, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c226e616d65223a227265636f7264222c227374617465223a22656e646564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (6, 'f4b4c29d-2d67-4002-a692-13a8f3ee33e8', 1798269817.4023762, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c226e616d65223a6e756c6c2c227374617465223a22656e646564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (7, 'baea637b-9cfc-4c79-928f-2e3ef1ca3892', 1798269817.409978, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c226e616d65223a227265636f7264222c227374617465223a226661696c6564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (8, 'ea707b00-dddb-46c2-be50-39b7f7915ea4', 1798269817.4181085, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c226e616d65223a6e756c6c2c227374617465223a226661696c6564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (9, 'd29009ab-17b7-4c6e-9a58-6918690dde6d', 1798269817.4270914, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c226e616d65223a227265636f7264222c227374617465223a226661696c6564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (10, '01cab58e-0d98-4eb2-be15-1b332f146dba', 1798269817.4360573, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c226e616d65223a6e756c6c2c227374617465223a226661696c6564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (11, '24682067-0dad-4592-ba5d-b6e0cd60136f', 1798269817.450746, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c226e616d65223a227265636f7264222c227374617465223a226661696c6564227d2c226e616d65223a22636865636b5f72756e227d');
INSERT INTO public.deliveries VALUES (12, '9325755c-ac0c-48dd-bcd4-90d4e2659fc4', 1798269817.485849, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a22436865636b4368616e676564222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c226e616d65223a6e756c6c2c227374617465223a226661696c6564227d2c226e616d65223a22776f726b666c6f775f72756e227d');
INSERT INTO public.deliveries VALUES (13, '4a68ed38-de58-484d-af7e-f30b016f1c67', 1798269817.538097, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a2250756c6c4368616e676564222c226e756d626572223a332c2268656164223a6e756c6c2c2262617365223a6e756c6c2c22636f6d6d616e646564223a747275657d2c226e616d65223a2269737375655f636f6d6d656e74227d');
INSERT INTO public.deliveries VALUES (14, 'a56f0b92-d7fb-45c5-8e0f-28f2d0ca984d', 1798269821.116888, '\x7b22696e7374616c6c6174696f6e223a313030342c227265706f7369746f72696573223a5b7b226964223a313030332c2266756c6c5f6e616d65223a2261636d652f73686f70222c2270726976617465223a66616c73652c2264656661756c745f6272616e6368223a226d61696e227d5d2c2268696e74223a7b2274797065223a2250756c6c4368616e676564222c226e756d626572223a362c2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2262617365223a226d61696e222c22636f6d6d616e646564223a66616c73657d2c226e616d65223a2270756c6c5f726571756573745f726576696577227d');


--
-- Data for Name: due; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.due VALUES (1003, 'pull/3', 1798270119.373659, 1, false, 0, NULL, NULL, NULL);
INSERT INTO public.due VALUES (1003, 'pull/6', 1798269821.216888, 1, false, 0, NULL, 'a56f0b92-d7fb-45c5-8e0f-28f2d0ca984d', NULL);


--
-- Data for Name: hosted_runs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: ledger_lines; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 1, '\x7b2276223a312c2273756d223a2264663664613266343334366233343536323739643835336661326635326661653932623133353861643061333264643563306362313765623561656664303565222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33342e3339363937365a222c226964223a2230303030303030303030303030303030222c22697373756573223a5b5d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 2, '\x7b2276223a312c2273756d223a2232353863393039383732653835363430386465613837313039313265373861383230656362316537666332616266393030333535363338346139636463313265222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33342e3339363937365a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 3, '\x7b2276223a312c2273756d223a2261336331643465393165333566346562343563643964653532376538633862326238353938643064626134396337663235643661363962626564383531356566222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d30312d30355430303a30303a31385a222c22736861223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a63616133653465366434356463373839303063653866363937393566383262343166653034633437623237653431373735636561626630303266313832643833222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 4, '\x7b2276223a312c2273756d223a2233633266363361323661346635366637613734656466323831613066633534333230373432323639376439386563666135313235653037313965323665623664222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a313034353a31222c226174223a22323032362d31322d32365430373a32333a33342e3339363937365a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 1, '\x7b2276223a312c2273756d223a2231666463663733393963383138323633383234643333613535666637366238646162303736393066346136306636383961383965643032366630396662333438222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33342e3534343631375a222c226964223a2235336430393436316664366637636136222c22697373756573223a5b222331225d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 2, '\x7b2276223a312c2273756d223a2263396135643966653462303162333465636265656663626437356236663238373464306632386362313234653965623636366132373739623634336532623736222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33342e3534343631375a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2235336430393436316664366637636136222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 3, '\x7b2276223a312c2273756d223a2263373037313035656136653030666633356537393836313663613061316263663331646332653330366432623938396134343536346339663037383333363865222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d30312d30355430303a30303a31385a222c22736861223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a63616133653465366434356463373839303063653866363937393566383262343166653034633437623237653431373735636561626630303266313832643833222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 4, '\x7b2276223a312c2273756d223a2263333363643636353936393863373634353164383331636638613836313865393466376432633566616565373538363837353134363165653964663331373030222c22656e747279223a7b226b696e64223a22726576696577222c226b6579223a227265766965773a31303232222c226174223a22323032362d30312d30355430303a30303a31305a222c226964223a2231303232222c226279223a7b226964223a313030352c226c6f67696e223a22616e6e222c22626f74223a66616c73657d2c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c227265766973696f6e223a2235336430393436316664366637636136222c2270726f7669646572223a2268756d616e222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f70756c6c2f322370756c6c726571756573747265766965772d31303232227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 5, '\x7b2276223a312c2273756d223a2238646630653637336437623133313133363262626132653433643939623863363631376262656130396364623934313034643935666661653335313461333564222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a313031383a31222c226174223a22323032362d31322d32365430373a32333a33342e3534343631375a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 6, '\x7b2276223a312c2273756d223a2263646233353534623238323962656536666431393538343739353638313735303834653832623066353666323265366135303262383262623962376239313161222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a6265666f72653a686561643a31222c226174223a22323032362d31322d32365430373a32333a33342e3534343631375a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 7, '\x7b2276223a312c2273756d223a2233343732373837373031346365323136663733653734623766363334303530643665366231353335653334643363333530373539633661366261613366366433222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33342e3539363835315a222c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 5, '\x7b2276223a312c2273756d223a2231303831633139376366333364386462643437373262623731336134613536666430653165663931323766333732363837363032313838353336613137633633222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33342e3434393031345a222c2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 6, '\x7b2276223a312c2273756d223a2236623039363632396433386365353761383831393537346635326136313461623836366132303761363139663335383731303034616262373462303664393733222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f3164363632373864343461323633623466643762222c226174223a22323032362d31322d32365430373a32333a33352e3235383834315a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f3164363632373864343461323633623466643762222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a6e756c6c2c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33352e3233313730335a222c22636865636b6f7574223a7b22636f6d6d6974223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353030312c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 7, '\x7b2276223a312c2273756d223a2261633733323135633235326365343663636566366335396166343565353631363235376134393366646130383137343432366530623239376363623130313038222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f3164363632373864343461323633623466643762222c226174223a22323032362d31322d32365430373a32333a33352e3333333537385a222c226964223a22636d645f3164363632373864343461323633623466643762222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33352e3236393737365a222c22636865636b6f7574223a7b22636f6d6d6974223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2264697274223a5b5d7d2c2265786974436f6465223a302c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 8, '\x7b2276223a312c2273756d223a2234623665663533613538386265326163376134313962343564626566363865313534366230313866666564323366633163393833363238313139646163323733222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a34396437336334343336366665633939363634363833633337316132376465616230653261353236346638396436393163666262366433656630363637343033222c226174223a22323032362d31322d32365430373a32333a33352e3339393839305a222c22696473223a5b22636d645f3164363632373864343461323633623466643762225d2c22636f6d6d6974223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c227265766973696f6e223a2230303030303030303030303030303030227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 8, '\x7b2276223a312c2273756d223a2231373733343038316265303132656633346462663833363664366533366130343634313132353535633162633839646634333965383461386366373434623334222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f3132303038396332353737396338623763663439222c226174223a22323032362d31322d32365430373a32333a33352e3933353931365a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f3132303038396332353737396338623763663439222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a322c227265766973696f6e223a2235336430393436316664366637636136222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33352e3836373037355a222c22636865636b6f7574223a7b22636f6d6d6974223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353030352c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 9, '\x7b2276223a312c2273756d223a2237653133636432343639363462353566323833623530383037643332343430353139386639646663363437636362346165363536613735623664396332363735222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f3132303038396332353737396338623763663439222c226174223a22323032362d31322d32365430373a32333a33352e3939303438325a222c226964223a22636d645f3132303038396332353737396338623763663439222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33352e3935353636385a222c22636865636b6f7574223a7b22636f6d6d6974223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2264697274223a5b5d7d2c2265786974436f6465223a302c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 10, '\x7b2276223a312c2273756d223a2264363035623161613637323064396162636664613239303563623133343530393464653430626232346638363738653965376234656533336535326335633031222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a62656438356230366130616162653532653033323234633034326233373838363433356132363362386162353037316236343162366161326464356637343338222c226174223a22323032362d31322d32365430373a32333a33362e3033343131395a222c22696473223a5b22636d645f3132303038396332353737396338623763663439225d2c22636f6d6d6974223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c227265766973696f6e223a2235336430393436316664366637636136227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 1, '\x7b2276223a312c2273756d223a2235646666346132643261396534373262373063343332366138636434393539333137663766343562623535623036303035393330303039316136303261386332222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3130393432375a222c226964223a2230303030303030303030303030303030222c22697373756573223a5b5d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 2, '\x7b2276223a312c2273756d223a2265336637333663346232613531656630663536356165616666646463623264346563633964336464316465376332653438653438646364386539353438393431222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3130393432375a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 3, '\x7b2276223a312c2273756d223a2239373863373564386637643432376666633463356533333235613561336166383234346336386361336639643732366434613162646335363839633035643239222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d30312d30355430303a30303a30385a222c22736861223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a35326566343466393431333163313331623533663965396564333231636334666239626132396362306333653930383464366438393137343732623137643438222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 4, '\x7b2276223a312c2273756d223a2234326335363530656538316532666331656266646531623839303635313865303034633662336566376335663963623334646330383736623339326539303461222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a313033373a31222c226174223a22323032362d31322d32365430373a32333a33362e3130393432375a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 5, '\x7b2276223a312c2273756d223a2261366237323466316631643233396131333164386437316561636137616236636463643663323661313963626436383062386235376336616363333364326566222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a6265666f72653a686561643a31222c226174223a22323032362d31322d32365430373a32333a33362e3130393432375a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 6, '\x7b2276223a312c2273756d223a2234653935626336326233353530376361303830373464376139356138306265666539303635633236613964393631343462646538616463386632393664373462222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33362e3136323036315a222c2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 8, '\x7b2276223a312c2273756d223a2266656139623864313432616130306362346533373833386463636437353766353330323935623235616234623136323631353332386430616530393435373934222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f6539333035633538313636653735663866313231222c226174223a22323032362d31322d32365430373a32333a33362e3832373838335a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f6539333035633538313636653735663866313231222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a342c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33362e3830353236365a222c22636865636b6f7574223a7b22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353031332c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 9, '\x7b2276223a312c2273756d223a2231643135663363336465626366373631303264656237333466396130306531373166623961636530333635333639653531356530613835366365363930303233222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f6539333035633538313636653735663866313231222c226174223a22323032362d31322d32365430373a32333a33362e3835393438395a222c226964223a22636d645f6539333035633538313636653735663866313231222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33362e3833343937355a222c22636865636b6f7574223a7b22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2264697274223a5b5d7d2c2265786974436f6465223a312c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 10, '\x7b2276223a312c2273756d223a2262363361336134396534663961623839663261326463613466383562363439353861393365316332643163326534656636336235353936386136613738636364222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a34323539633437626561353631326330616561363439383432366231343731346231316462306666366137613663616563636636366461363133636233393735222c226174223a22323032362d31322d32365430373a32333a33362e3838333833325a222c22696473223a5b22636d645f6539333035633538313636653735663866313231225d2c22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c227265766973696f6e223a2230303030303030303030303030303030227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 1, '\x7b2276223a312c2273756d223a2230303166663331343831303561656135343830303230643166636339333762663330633235313337363766343933376266303130666565313862623337343062222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3934323332365a222c226964223a2230303030303030303030303030303030222c22697373756573223a5b5d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 2, '\x7b2276223a312c2273756d223a2231666161396236626364303637663565313537623535303338306436616632313533613666333732643737303065616536666462623932623634646339653738222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3934323332365a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 3, '\x7b2276223a312c2273756d223a2232373735356330356132366637313563646237383835393565396639343731393565343838326432636164643662323436663636363764663764646431643231222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d30312d30355430303a30303a31355a222c22736861223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a64393531343166386666393363306463636137386466316365306665393865646666373062313531383164383462393537633439653630343034613534663736222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 4, '\x7b2276223a312c2273756d223a2232613731633730363464353564633261653163646334666139363266343532636139316630313739346363313737303936313230333064623862373661633464222c22656e747279223a7b226b696e64223a22726576696577222c226b6579223a227265766965773a31303336222c226174223a22323032362d30312d30355430303a30303a31355a222c226964223a2231303336222c226279223a7b226964223a313030352c226c6f67696e223a22616e6e222c22626f74223a66616c73657d2c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c2270726f7669646572223a2268756d616e222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f70756c6c2f352370756c6c726571756573747265766965772d31303336227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 5, '\x7b2276223a312c2273756d223a2266643862303731356463613764613339613638633161326332356164316461653231616163646334393436393233623939353966633634346238646166393666222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a313033323a31222c226174223a22323032362d31322d32365430373a32333a33362e3934323332365a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 6, '\x7b2276223a312c2273756d223a2234313331633533666432616430663066653731373030626463623364333137663566313736376334653733316264626130333030646534396136643264386365222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a6265666f72653a686561643a31222c226174223a22323032362d31322d32365430373a32333a33362e3934323332365a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 7, '\x7b2276223a312c2273756d223a2230323161643238323663303932313261383432373239356339373066353363653637626430653035313061663039323234666565376138383939633663383966222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33362e3939313734325a222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 12, '\x7b2276223a312c2273756d223a2266353865643331623439313763656161396365383733656261353436393163323935336130353266626234373663613961343137643865633637373030366535222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f6439396532383162383265383234363965383038222c226174223a22323032362d31322d32365430373a32333a33372e3238303533375a222c226964223a22636d645f6439396532383162383265383234363965383038222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33372e3235333430315a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c2265786974436f6465223a312c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 14, '\x7b2276223a312c2273756d223a2234396632326463616361616637393532336430333164396231386435396339393834653738653564373637376436353439613363303938333766356235643733222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f6266663933343434656634303862326339643438222c226174223a22323032362d30312d30355430303a30303a32345a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f6266663933343434656634303862326339643438222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a352c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a312c22737461727465644174223a22323032362d30312d30355430303a30303a32345a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353031372c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 7, '\x7b2276223a312c2273756d223a2237376132616239356437653735376339326662376333616334303536306165336131383739383938306461643231336662353966323561303962303863623665222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f6235643338626637393961343462373636396139222c226174223a22323032362d31322d32365430373a32333a33362e3534383931345a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f6235643338626637393961343462373636396139222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a362c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33362e3531323837385a222c22636865636b6f7574223a7b22636f6d6d6974223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353030392c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 8, '\x7b2276223a312c2273756d223a2230653664393733356635303039393236613834643465306130376561663836363831613864333231323262386531393034623836343835386666623839353538222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f3561373936393864646132636262656366386431222c226174223a22323032362d31322d32365430373a32333a33372e3038323733385a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f3561373936393864646132636262656366386431222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a352c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33372e3036303335375a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353031372c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 11, '\x7b2276223a312c2273756d223a2234626264646636646365663963383534633832316464643164393665396133663064313533623665616266623734343466623033623134376332656466366133222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f6439396532383162383265383234363965383038222c226174223a22323032362d31322d32365430373a32333a33372e3234363931395a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f6439396532383162383265383234363965383038222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a352c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b227368222c222d63222c227465737473225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a313830302c22737461727465644174223a22323032362d31322d32365430373a32333a33372e3232363831305a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353032312c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 9, '\x7b2276223a312c2273756d223a2233653465306462383735653937353637616563393436646137366135643233346137646239356638636134343063303438663433316334666561396136313261222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353030313a31222c226174223a22323032362d31322d32365430373a32333a33372e3532343538335a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 10, '\x7b2276223a312c2273756d223a2263396532346138343864613762393666646431333631346631396139653432353930396534386232353336303364333533646265386433663830303432303930222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a32222c226174223a22323032362d31322d32365430373a32333a33372e3535313236315a222c2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2262617365223a226d61696e222c226465636973696f6e223a226163636570746564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 8, '\x7b2276223a312c2273756d223a2230653733363638636161336563373134626437653136633938323265643133626537386632636564303838363734643463613330386662393933373436643131222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f6235643338626637393961343462373636396139222c226174223a22323032362d31322d32365430373a32333a33362e3538303133305a222c226964223a22636d645f6235643338626637393961343462373636396139222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33362e3535383638365a222c22636865636b6f7574223a7b22636f6d6d6974223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2264697274223a5b5d7d2c2265786974436f6465223a302c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 9, '\x7b2276223a312c2273756d223a2263323430373134393562663939323438626531666332653366383266656162646233316465303636636564323263343133306362376331346236343063326535222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a38613430643437353633616464623239373630333332306266326334616139396131383532386331643062653661353161623034613063663330653635336630222c226174223a22323032362d31322d32365430373a32333a33362e3630363432385a222c22696473223a5b22636d645f6235643338626637393961343462373636396139225d2c22636f6d6d6974223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c227265766973696f6e223a2230303030303030303030303030303030227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 1, '\x7b2276223a312c2273756d223a2262336433613265303666646161363732373536386539663933613434613137396637653061636664343630636665643861366465366131303132653931656562222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3635343338315a222c226964223a2230303030303030303030303030303030222c22697373756573223a5b5d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 2, '\x7b2276223a312c2273756d223a2239353362616235333036376238613537356663326535343161363465336436613738343666333937383036613530343839393234373464363231373339613433222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33362e3635343338315a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 3, '\x7b2276223a312c2273756d223a2238333238323630326462336532346534313134336265356463323061303839326366613135303739616538396363636337306561373139383335383439356262222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d30312d30355430303a30303a31335a222c22736861223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a37383339663664306534393538376433613761626433303237636466373331396265353638383662373534323330626630303662383736333434643639366437222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 4, '\x7b2276223a312c2273756d223a2262373266333037303765396137396236303361306162326132353532323435323338343835363964343062393261393362643532373831323465343764646264222c22656e747279223a7b226b696e64223a22726576696577222c226b6579223a227265766965773a31303331222c226174223a22323032362d30312d30355430303a30303a31335a222c226964223a2231303331222c226279223a7b226964223a313030352c226c6f67696e223a22616e6e222c22626f74223a66616c73657d2c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c2270726f7669646572223a2268756d616e222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f70756c6c2f342370756c6c726571756573747265766965772d31303331227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 5, '\x7b2276223a312c2273756d223a2230353363306465323737633037323465343137616636373863333663623762623766653638366466633236393433616437616361396631383130373230396263222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a313032373a31222c226174223a22323032362d31322d32365430373a32333a33362e3635343338315a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 6, '\x7b2276223a312c2273756d223a2239303836336230633734643638363837323864646631393763666163356532636532653961663834346464626135323931323163323736323436613665333562222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a6265666f72653a686561643a31222c226174223a22323032362d31322d32365430373a32333a33362e3635343338315a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 7, '\x7b2276223a312c2273756d223a2261373839636534653434383834613964303934396136323439356464613866333432366365613362383530376536353938306364343231666461316661383436222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33362e3638323137325a222c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 9, '\x7b2276223a312c2273756d223a2263363739346137306362336135323035383461306530343038383734386162336230386264363662333333333634636362396461303334663538656562333334222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f3561373936393864646132636262656366386431222c226174223a22323032362d31322d32365430373a32333a33372e3130393730395a222c226964223a22636d645f3561373936393864646132636262656366386431222c226f7574636f6d65223a7b22656e64696e67223a22657869746564222c2266696e69736865644174223a22323032362d31322d32365430373a32333a33372e3038393230365a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c2265786974436f6465223a312c226c6f67223a227368613235363a39616666366261346230343262396430393939316139666266386338306464626432613963343333363338333339636438333162656439353565333966313036222c227265706f727473223a5b5d2c2270726f626c656d73223a5b5d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 10, '\x7b2276223a312c2273756d223a2265323364393263303530336365326438643064623733313662616161303133626436393332373633366331653737643230303266636365656532346532376166222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a35386339396339303438653363303162383561353439363765653034336164343735623264633463336461613764333935323137313839393539373733656665222c226174223a22323032362d31322d32365430373a32333a33372e3133313239345a222c22696473223a5b22636d645f3561373936393864646132636262656366386431225d2c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227265766973696f6e223a2230303030303030303030303030303030227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 13, '\x7b2276223a312c2273756d223a2261363733383831396138646230653066613834343430643732316264336366666139313537643165316633646463326538633866336434353530303836303638222c22656e747279223a7b226b696e64223a227375626d697373696f6e222c226b6579223a227375626d697373696f6e3a7368613235363a65653839366264316233363531303761666362336566643438393535396236383063343738376166666536396437653064636332643931316461363161643035222c226174223a22323032362d31322d32365430373a32333a33372e3335363433395a222c22696473223a5b22636d645f6439396532383162383265383234363965383038225d2c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227265766973696f6e223a2230303030303030303030303030303030227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 11, '\x7b2276223a312c2273756d223a2232313064633562643366333566336633633436346166623930636366303564656233616665336461313866616563353430626231656365323032623166616361222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353030353a31222c226174223a22323032362d31322d32365430373a32333a33372e3537303138395a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/2', 12, '\x7b2276223a312c2273756d223a2232313036613338393831316264616335333930396236336338303933346136363762336365663536346139343135373834626633303936646130303762313861222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a32222c226174223a22323032362d31322d32365430373a32333a33372e3633333133355a222c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c226465636973696f6e223a226163636570746564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 15, '\x7b2276223a312c2273756d223a2265323038346333353464623065303264393934373932363633363132396334323637626338323539363865626164383034316636383432643637303938343333222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f6266663933343434656634303862326339643438222c226174223a22323032362d30312d30355430303a30303a32345a222c226964223a22636d645f6266663933343434656634303862326339643438222c226f7574636f6d65223a7b22656e64696e67223a226661756c74222c2266696e69736865644174223a22323032362d30312d30355430303a30303a32345a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c2265786974436f6465223a6e756c6c2c226c6f67223a6e756c6c2c227265706f727473223a5b5d2c2270726f626c656d73223a5b22746865206a6f6220607265636f726460206c656674206e6f20726573756c74225d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 16, '\x7b2276223a312c2273756d223a2234343535373436616236386334373234623064623430393263666464373233373865633932333233373465333535313666363232633434656339303339383032222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353031373a31222c226174223a22323032362d31322d32365430373a32333a33372e3434373930345a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/6', 10, '\x7b2276223a312c2273756d223a2233366264636237353734346632633330636533363139656430323134663664613438373163303030636335313061313864616137376132353934316531303731222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353030393a31222c226174223a22323032362d31322d32365430373a32333a33372e3537383931355a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/3', 1, '\x7b2276223a312c2273756d223a2237313166616363306265356435316437326536386434633832303431323664346637663833613864636432656631656564316435343533633537616265653164222c22656e747279223a7b226b696e64223a227265766973696f6e222c226b6579223a227265766973696f6e3a31222c226174223a22323032362d31322d32365430373a32333a33372e3831393835335a222c226964223a2230303030303030303030303030303030222c22697373756573223a5b5d2c227363656e6172696f73223a5b5d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/3', 2, '\x7b2276223a312c2273756d223a2261623533306332633335663135663264363661653331643130313038333933366466623735653636393936633834336235616339333461343133636331633032222c22656e747279223a7b226b696e64223a2270696e222c226b6579223a2270696e3a31222c226174223a22323032362d31322d32365430373a32333a33372e3831393835335a222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562222c2276616c6964223a747275652c226d6572676542617365446967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/3', 3, '\x7b2276223a312c2273756d223a2233643961396664623631326135626665383361616664353534383630353538646539353531363638323131656366346333633731366436613339613132656636222c22656e747279223a7b226b696e64223a2268656164222c226b6579223a22686561643a31222c226174223a22323032362d31322d32365430373a31333a35395a222c22736861223a2234653039343066326564626635326134303231663334373666666465663165393930386336386236222c2262617365223a226d61696e222c226472616674223a66616c73652c2264696666223a227368613235363a64346337613033393139623662616436373539396534373033616331303334393139653562393062353036643662336361396361373466663537653762346536222c2270726f74656374656444696666223a227368613235363a34663533636461313863326261613063303335346262356639613365636265356564313261623464386531316261383733633266313131363132303262393435222c226564697473576f726b666c6f7773223a66616c73657d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/3', 4, '\x7b2276223a312c2273756d223a2262633738393731663537336362643135383937366438346237393266323837373434313863353637633731643039653032323165663334383163646538353034222c22656e747279223a7b226b696e64223a22616e73776572222c226b6579223a22616e737765723a35303338222c226174223a22323032362d31322d32365430373a32333a33372e3831393835335a222c22636f6d6d656e74223a353033382c2272656675736564223a66616c73652c227265706c79223a6e756c6c7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 17, '\x7b2276223a312c2273756d223a2235376436396537333863356235343862323036363464376336656537656464616261373165616665303062376635313761663062666634303738323635623430222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f3163633665636335343638333836646263633565222c226174223a22323032362d30312d30355430303a30303a32355a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f3163633665636335343638333836646263633565222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a352c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a312c22737461727465644174223a22323032362d30312d30355430303a30303a32355a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353032312c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 18, '\x7b2276223a312c2273756d223a2238393164633162346363663137616161656234356361616336623835383835353138633736396235336630363330633962633633373431356639373530653739222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f3163633665636335343638333836646263633565222c226174223a22323032362d30312d30355430303a30303a32355a222c226964223a22636d645f3163633665636335343638333836646263633565222c226f7574636f6d65223a7b22656e64696e67223a226661756c74222c2266696e69736865644174223a22323032362d30312d30355430303a30303a32355a222c22636865636b6f7574223a7b22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2264697274223a5b5d7d2c2265786974436f6465223a6e756c6c2c226c6f67223a6e756c6c2c227265706f727473223a5b5d2c2270726f626c656d73223a5b22746865206a6f6220607265636f726460206c656674206e6f20726573756c74225d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/5', 19, '\x7b2276223a312c2273756d223a2231656563336163323362383463346535353731643732613565663236323733646530623431643331396635356437393561623961383739393933393137626562222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353032313a31222c226174223a22323032362d31322d32365430373a32333a33372e3732313032365a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 11, '\x7b2276223a312c2273756d223a2265383631393465633937306235333164356235316239363133656536363538663335363661663266343039313433623737376361626666333734323561346465222c22656e747279223a7b226b696e64223a2272756e53746172746564222c226b6579223a2273746172743a636d645f3064653564346538313135373335663335353237222c226174223a22323032362d30312d30355430303a30303a32335a222c227265636f7264223a7b2276657273696f6e223a312c226964223a22636d645f3064653564346538313135373335663335353237222c227265706f7369746f7279223a2261636d652f73686f70222c2270756c6c223a342c227265766973696f6e223a2230303030303030303030303030303030222c226974656d223a227465737473222c226974656d446967657374223a227368613235363a31363561373561353435393065646139333063333936623939366530393064646438376330633266313666626532333534643039633637623432613832343965222c2270617274223a6e756c6c2c226a6f62223a22222c2261726776223a5b222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c225d2c22637764223a222e222c2274696d656f75745365636f6e6473223a312c22737461727465644174223a22323032362d30312d30355430303a30303a32335a222c22636865636b6f7574223a7b22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2264697274223a5b5d7d2c226f7574636f6d65223a6e756c6c2c227061727469616c223a6e756c6c2c22726564223a6e756c6c7d2c227265636f72646572223a7b226b696e64223a22616374696f6e73222c226c6f67696e223a6e756c6c2c22776f726b666c6f77223a7b2272756e223a353031332c22617474656d7074223a312c2270617468223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c2262617365223a226d61696e227d7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 12, '\x7b2276223a312c2273756d223a2261373035646161386566383864376336393734333736333033646433363538306566346231343739353139623563636236646264663931393139363437303065222c22656e747279223a7b226b696e64223a2272756e46696e6973686564222c226b6579223a2266696e6973683a636d645f3064653564346538313135373335663335353237222c226174223a22323032362d30312d30355430303a30303a32335a222c226964223a22636d645f3064653564346538313135373335663335353237222c226f7574636f6d65223a7b22656e64696e67223a226661756c74222c2266696e69736865644174223a22323032362d30312d30355430303a30303a32335a222c22636865636b6f7574223a7b22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2264697274223a5b5d7d2c2265786974436f6465223a6e756c6c2c226c6f67223a6e756c6c2c227265706f727473223a5b5d2c2270726f626c656d73223a5b22746865206a6f6220607265636f726460206c656674206e6f20726573756c74225d2c226361707475726573223a5b5d2c22636f6d70617269736f6e223a6e756c6c7d7d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 13, '\x7b2276223a312c2273756d223a2231393135383135316433333532653939313732656134623061356136643965313664396139663933346163313533323833373739303865653637633131383330222c22656e747279223a7b226b696e64223a22636f6c6c6563746564222c226b6579223a22636f6c6c65637465643a353031333a31222c226174223a22323032362d31322d32365430373a32333a33372e3735363334305a227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/4', 14, '\x7b2276223a312c2273756d223a2234373965376163623835663662316366313333343331626639383463346431373635313939373837663234386236366534356361323365656433373536376135222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a32222c226174223a22323032362d31322d32365430373a32333a33372e3838343530395a222c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c226465636973696f6e223a2272656a6563746564227d7d');
INSERT INTO public.ledger_lines VALUES (1003, 'pull/3', 5, '\x7b2276223a312c2273756d223a2237643430653538626365356330666232316664333038393230623534383233386464393162333733396339623766343233636233366638326533316131313839222c22656e747279223a7b226b696e64223a2276657264696374222c226b6579223a22766572646963743a31222c226174223a22323032362d31322d32365430373a32333a33372e3838303630385a222c2268656164223a2234653039343066326564626635326134303231663334373666666465663165393930386336386236222c2262617365223a226d61696e222c226465636973696f6e223a22626c6f636b6564227d7d');


--
-- Data for Name: live_logs; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: pauses; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: procrastinate_events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.procrastinate_events VALUES (43, 22, 'deferred', '2026-12-26 07:23:41.223486+00');


--
-- Data for Name: procrastinate_jobs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.procrastinate_jobs VALUES (22, 'checks', 'look', 0, NULL, 'subject:1003:pull/6', '{"name": "pull/6", "repository": 1003}', 'todo', NULL, 0, false, NULL);


--
-- Data for Name: procrastinate_periodic_defers; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: procrastinate_workers; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: repositories; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.repositories VALUES (1003, 1004, 'acme/shop', 'acme/shop', 'main', false, true);


--
-- Data for Name: topics; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.topics VALUES (1003, 'pull/2', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'pull/2', 'issue:acme/shop#1');
INSERT INTO public.topics VALUES (1003, 'pull/2', 'issue:acme/shop#');
INSERT INTO public.topics VALUES (1003, 'pull/2', 'head:1003:0abc0ceaa9dbd6846f47a2434f70f5dd542d9057');
INSERT INTO public.topics VALUES (1003, 'pull/4', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'pull/4', 'head:1003:a3550ff62426e89874c00068c296384291b5158d');
INSERT INTO public.topics VALUES (1003, 'pull/5', 'head:1003:97861717b86e2f28750365f5ed474e828e951d10');
INSERT INTO public.topics VALUES (1003, 'pull/5', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', 'head:1003:7e3acf6b740847a2d4ec9b34977dc5d63133c217');
INSERT INTO public.topics VALUES (1003, 'pull/6', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'pull/6', 'head:1003:b47c920dd8ad35a8fb01987b2a9b5e48c9e7377a');
INSERT INTO public.topics VALUES (1003, 'pull/3', 'base:1003:main');
INSERT INTO public.topics VALUES (1003, 'pull/3', 'head:1003:4e0940f2edbf52a4021f3476ffdef1e9908c68b6');


--
-- Data for Name: watches; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.watches VALUES (1003, 'group/7e3acf6b740847a2d4ec9b34977dc5d63133c217', '\x7b2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a747275652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a66616c73652c2261776169746564223a5b5d2c22736574746c65734174223a313736373537313237382e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a22222c22617574686f72223a22222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a226163636570746564222c2268656164223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a222332222c226b696e64223a226d656d626572222c227374617465223a22706173736564222c226d657373616765223a2261636365707465642061742030616263306365222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a22706173736564222c226d657373616765223a22616c6c20636865636b7320706173736564222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a22706173736564222c226d657373616765223a226578697420302c20302e3020732c2060636d645f316436363237386434346132363362346664376260222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b22636d645f3164363632373864343461323633623466643762225d2c22617474656d707473223a7b226661696c6564223a302c226c696d6974223a6e756c6c7d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a747275652c226e6f7469636573223a5b5d2c226d6f6465223a22656e666f726365222c22697373756573223a5b5d2c22686973746f7279223a5b7b226964223a22636d645f3164363632373864343461323633623466643762222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2237653361636636623734303834376132643465633962333439373764633564363331333363323137222c227374617465223a22706173736564222c2273756d6d617279223a226578697420302c20302e302073222c227265636f72646572223a22616374696f6e73227d5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');
INSERT INTO public.watches VALUES (1003, 'pull/2', '\x7b2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a747275652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a66616c73652c2261776169746564223a5b5d2c22736574746c65734174223a313736373537313237382e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a226163636570746564222c22617574686f72223a22626f62222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a226163636570746564222c2268656164223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c2262617365223a226d61696e222c227265766973696f6e223a2235336430393436316664366637636136222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a22706173736564222c226d657373616765223a226578697420302c20302e3120732c2060636d645f313230303839633235373739633862376366343960222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b22636d645f3132303038396332353737396338623763663439225d2c22617474656d707473223a7b226661696c6564223a302c226c696d6974223a327d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a22726576696577222c226b696e64223a22726576696577222c227374617465223a22706173736564222c226d657373616765223a22617070726f7665642062792060616e6e60222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a22706173736564222c226d657373616765223a22616c6c20636865636b7320706173736564222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2270686f6e65222c226b696e64223a226d616e75616c222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2273637265656e73222c226b696e64223a2265766964656e6365222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2274687265616473222c226b696e64223a2272657669657754687265616473222c227374617465223a22706173736564222c226d657373616765223a226e6f2074687265616473222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a747275652c226e6f7469636573223a5b5d2c226d6f6465223a22656e666f726365222c22697373756573223a5b222331225d2c22686973746f7279223a5b7b226964223a22636d645f3132303038396332353737396338623763663439222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2230616263306365616139646264363834366634376132343334663730663564643534326439303537222c227374617465223a22706173736564222c2273756d6d617279223a226578697420302c20302e312073222c227265636f72646572223a22616374696f6e73227d5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');
INSERT INTO public.watches VALUES (1003, 'pull/4', '\x7b2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a66616c73652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a747275652c2261776169746564223a5b5d2c22736574746c65734174223a313736373537313237332e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a226661696c6564222c22617574686f72223a22626f62222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a2272656a6563746564222c2268656164223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a226661696c6564222c226d657373616765223a226578697420312c20302e3020732c2060636d645f653933303563353831363665373566386631323160222c2277686f223a22617574686f72222c226e657874223a2266697820697420616e6420707573682c206f72206067682072756e20726572756e2035303133602069662069742077617320666c616b79222c22756e74696c223a6e756c6c2c2272756e73223a5b22636d645f6539333035633538313636653735663866313231225d2c22617474656d707473223a7b226661696c6564223a312c226c696d6974223a327d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a22726576696577222c226b696e64223a22726576696577222c227374617465223a22706173736564222c226d657373616765223a22617070726f7665642062792060616e6e60222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a226661696c6564222c226d657373616765223a2260636c6f73656f75742d7265636f7264202f207265636f726460206661696c6564222c2277686f223a22617574686f72222c226e657874223a2266697820697420616e6420707573682c206f72206067682072756e20726572756e203530313360222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b7b2274657874223a2260636c6f73656f75742d7265636f7264202f207265636f726460206661696c6564222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f72756e732f35303136222c2270617468223a6e756c6c2c226c696e65223a6e756c6c7d5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2270686f6e65222c226b696e64223a226d616e75616c222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2273637265656e73222c226b696e64223a2265766964656e6365222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2274687265616473222c226b696e64223a2272657669657754687265616473222c227374617465223a22706173736564222c226d657373616765223a226e6f2074687265616473222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a66616c73652c226e6f7469636573223a5b2260636d645f306465356434653831313537333566333535323760207370656e74206e6f20617474656d70743a207468652072756e6e6572206661696c65643a20746865206a6f6220607265636f726460206c656674206e6f20726573756c74225d2c226d6f6465223a22656e666f726365222c22697373756573223a5b5d2c22686973746f7279223a5b7b226964223a22636d645f6539333035633538313636653735663866313231222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c227374617465223a226661696c6564222c2273756d6d617279223a226578697420312c20302e302073222c227265636f72646572223a22616374696f6e73227d2c7b226964223a22636d645f3064653564346538313135373335663335353237222c226974656d223a227465737473222c22636f6d6d616e64223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c22636f6d6d6974223a2261333535306666363234323665383938373463303030363863323936333834323931623531353864222c227374617465223a226661756c74222c2273756d6d617279223a227468652072756e6e6572206661696c65643a20746865206a6f6220607265636f726460206c656674206e6f20726573756c74222c227265636f72646572223a22616374696f6e73227d5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');
INSERT INTO public.watches VALUES (1003, 'pull/5', '\x7b2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a66616c73652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a747275652c2261776169746564223a5b5d2c22736574746c65734174223a313736373537313237352e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a22657868617573746564222c22617574686f72223a22626f62222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a22626c6f636b6564222c2268656164223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a22657868617573746564222c226d657373616765223a226661696c65642032206f66203220617474656d707473222c2277686f223a226d61696e7461696e6572222c226e657874223a222f636c6f73656f7574207265747279207465737473203c7768617420746f20646f20646966666572656e746c793e222c22756e74696c223a6e756c6c2c2272756e73223a5b22636d645f6439396532383162383265383234363965383038225d2c22617474656d707473223a7b226661696c6564223a322c226c696d6974223a327d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b7b2274657874223a226c617374206f6e20393738363137313a206578697420312c20302e302073222c2275726c223a22222c2270617468223a6e756c6c2c226c696e65223a6e756c6c7d5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a22726576696577222c226b696e64223a22726576696577222c227374617465223a22706173736564222c226d657373616765223a22617070726f7665642062792060616e6e60222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a226661696c6564222c226d657373616765223a2260636c6f73656f75742d7265636f7264202f207265636f726460206661696c6564222c2277686f223a22617574686f72222c226e657874223a2266697820697420616e6420707573682c206f72206067682072756e20726572756e203530323160222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b7b2274657874223a2260636c6f73656f75742d7265636f7264202f207265636f726460206661696c6564222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f72756e732f35303234222c2270617468223a6e756c6c2c226c696e65223a6e756c6c7d5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2270686f6e65222c226b696e64223a226d616e75616c222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2273637265656e73222c226b696e64223a2265766964656e6365222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2274687265616473222c226b696e64223a2272657669657754687265616473222c227374617465223a22706173736564222c226d657373616765223a226e6f2074687265616473222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a66616c73652c226e6f7469636573223a5b2260636d645f316363366563633534363833383664626363356560207370656e74206e6f20617474656d70743a207468652072756e6e6572206661696c65643a20746865206a6f6220607265636f726460206c656674206e6f20726573756c74225d2c226d6f6465223a22656e666f726365222c22697373756573223a5b5d2c22686973746f7279223a5b7b226964223a22636d645f6439396532383162383265383234363965383038222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227374617465223a226661696c6564222c2273756d6d617279223a226578697420312c20302e302073222c227265636f72646572223a22616374696f6e73227d2c7b226964223a22636d645f3561373936393864646132636262656366386431222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227374617465223a226661696c6564222c2273756d6d617279223a226578697420312c20302e302073222c227265636f72646572223a22616374696f6e73227d2c7b226964223a22636d645f3163633665636335343638333836646263633565222c226974656d223a227465737473222c22636f6d6d616e64223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227374617465223a226661756c74222c2273756d6d617279223a227468652072756e6e6572206661696c65643a20746865206a6f6220607265636f726460206c656674206e6f20726573756c74222c227265636f72646572223a22616374696f6e73227d2c7b226964223a22636d645f6266663933343434656634303862326339643438222c226974656d223a227465737473222c22636f6d6d616e64223a222e6769746875622f776f726b666c6f77732f636c6f73656f75742d7265636f72642e796d6c222c22636f6d6d6974223a2239373836313731376238366532663238373530333635663565643437346538323865393531643130222c227374617465223a226661756c74222c2273756d6d617279223a227468652072756e6e6572206661696c65643a20746865206a6f6220607265636f726460206c656674206e6f20726573756c74222c227265636f72646572223a22616374696f6e73227d5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');
INSERT INTO public.watches VALUES (1003, 'pull/6', '\x7b2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a66616c73652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a66616c73652c2261776169746564223a5b5d2c22736574746c65734174223a313736373537313236382e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a22647565222c22617574686f72223a22626f62222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a22626c6f636b6564222c2268656164223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a22706173736564222c226d657373616765223a226578697420302c20302e3020732c2060636d645f623564333862663739396134346237363639613960222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b22636d645f6235643338626637393961343462373636396139225d2c22617474656d707473223a7b226661696c6564223a302c226c696d6974223a327d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a22726576696577222c226b696e64223a22726576696577222c227374617465223a226d697373696e67222c226d657373616765223a226e6f20726576696577206f6620746869732068656164222c2277686f223a227265766965776572222c226e657874223a22617070726f766520746869732068656164222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a22706173736564222c226d657373616765223a22616c6c20636865636b7320706173736564222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2270686f6e65222c226b696e64223a226d616e75616c222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2273637265656e73222c226b696e64223a2265766964656e6365222c227374617465223a22736b6970706564222c226d657373616765223a226e6f206368616e6765642066696c65206d61746368657320697473207061746873222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2274687265616473222c226b696e64223a2272657669657754687265616473222c227374617465223a22706173736564222c226d657373616765223a226e6f2074687265616473222c2277686f223a6e756c6c2c226e657874223a6e756c6c2c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a747275652c226e6f7469636573223a5b5d2c226d6f6465223a22656e666f726365222c22697373756573223a5b5d2c22686973746f7279223a5b7b226964223a22636d645f6235643338626637393961343462373636396139222c226974656d223a227465737473222c22636f6d6d616e64223a227368202d63207465737473222c22636f6d6d6974223a2262343763393230646438616433356138666230313938376232613962356534386339653733373761222c227374617465223a22706173736564222c2273756d6d617279223a226578697420302c20302e302073222c227265636f72646572223a22616374696f6e73227d5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');
INSERT INTO public.watches VALUES (1003, 'pull/3', '\x7b2268656164223a2234653039343066326564626635326134303231663334373666666465663165393930386336386236222c2262617365223a226d61696e222c226f70656e223a747275652c226163636570746564223a66616c73652c226865656473436865636b73223a747275652c226865656473576f726b666c6f7773223a747275652c2261776169747352756e73223a747275652c2261776169746564223a5b2274657374225d2c22736574746c65734174223a313739383236393239392e302c22706f6c69637946696c6573223a5b222e616370646173682f636c6f73656f75742e79616d6c222c222e6167656e74732f636c6f73656f75742e79616d6c225d2c2261626f7574223a7b227469746c65223a22626c6f636b6564222c22617574686f72223a22626f62222c2272657175657374657273223a5b5d2c22616c6c6f77417574686f72223a66616c73652c226f6e6c79223a5b5d7d2c22706f6c696379426c6f62223a227368613235363a35643762613232653763343531313130643938393833366361303939623139333366363463666138613462313966643230346431333065653664386237633830227d', '\x7b226465636973696f6e223a22626c6f636b6564222c2268656164223a2234653039343066326564626635326134303231663334373666666465663165393930386336386236222c2262617365223a226d61696e222c227265766973696f6e223a2230303030303030303030303030303030222c22706f6c696379223a7b2270617468223a222e616370646173682f636c6f73656f75742e79616d6c222c22636f6d6d6974223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636222c22646967657374223a227368613235363a32333263383833323136666134303032616566353061653465393534376435316333613864613365393563336332633061363932366435656266393236666562227d2c226974656d73223a5b7b226964223a227465737473222c226b696e64223a22636f6d6d616e64222c227374617465223a226d697373696e67222c226d657373616765223a226e6f2072756e206f6e20746869732068656164222c2277686f223a226369222c226e657874223a227761697420666f7220746869732068656164277320776f726b666c6f777320746f207265636f7264206974222c22756e74696c223a22323032362d31322d32365430373a32383a35395a222c2272756e73223a5b5d2c22617474656d707473223a7b226661696c6564223a302c226c696d6974223a327d2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a22726576696577222c226b696e64223a22726576696577222c227374617465223a226d697373696e67222c226d657373616765223a226e6f20726576696577206f6620746869732068656164222c2277686f223a227265766965776572222c226e657874223a22617070726f766520746869732068656164222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a226369222c226b696e64223a226369222c227374617465223a2270656e64696e67222c226d657373616765223a2277616974696e6720666f7220636865636b7320746f2066696e697368222c2277686f223a226369222c226e657874223a227761697420666f722074686520636865636b73222c22756e74696c223a22323032362d31322d32365430373a32383a35395a222c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2270686f6e65222c226b696e64223a226d616e75616c222c227374617465223a226d697373696e67222c226d657373616765223a226e656564732061206d61696e7461696e65722773207369676e2d6f6666222c2277686f223a226d61696e7461696e6572222c226e657874223a222f636c6f73656f757420617070726f766520346530393430662070686f6e65222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2273637265656e73222c226b696e64223a2265766964656e6365222c227374617465223a226d697373696e67222c226d657373616765223a2230206f6620312070726f6f662066696c652028696d616765206f7220766964656f29222c2277686f223a22617574686f72222c226e657874223a2260636c6f73656f75742070726f6f6620616464202d2d73657276657220687474703a2f2f3132372e302e302e313a3430393635202d2d707220332046494c4560206f6e207468697320686561643b20696620796f752068617665206e6f207772697465206163636573732c2061736b20736f6d656f6e652077686f20686173222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d2c7b226964223a2274687265616473222c226b696e64223a2272657669657754687265616473222c227374617465223a2270656e64696e67222c226d657373616765223a2231206f70656e20746872656164222c2277686f223a22617574686f72222c226e657874223a226164647265737320616e64207265736f6c76652065616368222c22756e74696c223a6e756c6c2c2272756e73223a5b5d2c22617474656d707473223a6e756c6c2c227363656e6172696f73223a6e756c6c2c2264657461696c73223a5b7b2274657874223a226f70656e2c206f6e20606d6f62696c652f636172742e74787460222c2275726c223a22687474703a2f2f3132372e302e302e313a34303037352f61636d652f73686f702f70756c6c2f332364697363757373696f6e5f7231303433222c2270617468223a6e756c6c2c226c696e65223a6e756c6c7d5d2c22666565646261636b223a6e756c6c2c2268696e74223a6e756c6c2c227068617365223a6e756c6c7d5d2c22617574686f72446f6e65223a66616c73652c226e6f7469636573223a5b5d2c226d6f6465223a22656e666f726365222c22697373756573223a5b5d2c22686973746f7279223a5b5d2c226d6572676542617365223a2239356361303038633066386537376164313162306533343430316363363436623065336266376636227d');


--
-- Name: deliveries_number_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_number_seq', 14, true);


--
-- Name: procrastinate_events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 43, true);


--
-- Name: procrastinate_jobs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 22, true);


--
-- Name: procrastinate_periodic_defers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);


--
-- Name: procrastinate_workers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, true);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: chores chores_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.chores
    ADD CONSTRAINT chores_pkey PRIMARY KEY (name);


--
-- Name: deliveries deliveries_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_id_key UNIQUE (id);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (number);


--
-- Name: due due_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.due
    ADD CONSTRAINT due_pkey PRIMARY KEY (repository, subject);


--
-- Name: hosted_runs hosted_runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.hosted_runs
    ADD CONSTRAINT hosted_runs_pkey PRIMARY KEY (id);


--
-- Name: ledger_lines ledger_lines_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_lines
    ADD CONSTRAINT ledger_lines_pkey PRIMARY KEY (repository, subject, "position");


--
-- Name: live_logs live_logs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.live_logs
    ADD CONSTRAINT live_logs_pkey PRIMARY KEY (run, start);


--
-- Name: pauses pauses_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (installation);


--
-- Name: procrastinate_events procrastinate_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);


--
-- Name: procrastinate_jobs procrastinate_jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);


--
-- Name: procrastinate_periodic_defers procrastinate_periodic_defers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);


--
-- Name: procrastinate_periodic_defers procrastinate_periodic_defers_unique; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);


--
-- Name: procrastinate_workers procrastinate_workers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);


--
-- Name: repositories repositories_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (id);


--
-- Name: topics topics_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.topics
    ADD CONSTRAINT topics_pkey PRIMARY KEY (repository, subject, topic);


--
-- Name: watches watches_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (repository, subject);


--
-- Name: idx_procrastinate_jobs_worker_not_null; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));


--
-- Name: idx_procrastinate_workers_last_heartbeat; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);


--
-- Name: ix_deliveries_received_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_received_at ON public.deliveries USING btree (received_at);


--
-- Name: ix_due_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_due_at ON public.due USING btree (at);


--
-- Name: ix_hosted_runs_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_hosted_runs_state ON public.hosted_runs USING btree (state);


--
-- Name: ix_hosted_runs_subject; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_hosted_runs_subject ON public.hosted_runs USING btree (repository, subject);


--
-- Name: ix_repositories_installation; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_repositories_installation ON public.repositories USING btree (installation);


--
-- Name: ix_repositories_lower_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_repositories_lower_name ON public.repositories USING btree (lower_name);


--
-- Name: ix_topics_topic; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_topics_topic ON public.topics USING btree (topic);


--
-- Name: procrastinate_events_job_id_fkey_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);


--
-- Name: procrastinate_jobs_id_lock_idx_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));


--
-- Name: procrastinate_jobs_lock_idx_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);


--
-- Name: procrastinate_jobs_priority_idx_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);


--
-- Name: procrastinate_jobs_queue_name_idx_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);


--
-- Name: procrastinate_jobs_queueing_lock_idx_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);


--
-- Name: procrastinate_periodic_defers_job_id_fkey_v1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);


--
-- Name: procrastinate_jobs procrastinate_jobs_notify_queue_job_aborted_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();


--
-- Name: procrastinate_jobs procrastinate_jobs_notify_queue_job_inserted_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();


--
-- Name: procrastinate_jobs procrastinate_trigger_abort_requested_events_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();


--
-- Name: procrastinate_jobs procrastinate_trigger_delete_jobs_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();


--
-- Name: procrastinate_jobs procrastinate_trigger_scheduled_events_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();


--
-- Name: procrastinate_jobs procrastinate_trigger_status_events_insert_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();


--
-- Name: procrastinate_jobs procrastinate_trigger_status_events_update_v1; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();


--
-- Name: procrastinate_events procrastinate_events_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;


--
-- Name: procrastinate_jobs procrastinate_jobs_worker_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;


--
-- Name: procrastinate_periodic_defers procrastinate_periodic_defers_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);


--
-- PostgreSQL database dump complete
--


