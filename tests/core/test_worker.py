import django_rq

from core.redis import key, queue_store


def seconds_of_patience(client):
    return client.connection_pool.connection_kwargs["socket_timeout"]


def test_a_worker_leaves_the_rest_of_its_process_quick_to_give_up_on_redis():
    worker = django_rq.get_worker("default")
    assert seconds_of_patience(worker.connection) > worker.dequeue_timeout
    assert seconds_of_patience(queue_store()) == 2


def test_a_worker_can_wait_for_a_job_in_a_process_that_has_used_redis_already():
    queue_store().ping()  # as the scheduler does, which shares a process with one
    worker = django_rq.get_worker("default")
    assert worker.connection.blpop([key("no jobs")], timeout=2.2) is None
