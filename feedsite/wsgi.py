"""Pages and the API. They go over WSGI, which costs a tenth of the CPU of ASGI per request."""

import gc
import os

from django.core.wsgi import get_wsgi_application

from core.unread_bodies import draining

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "feedsite.settings")
application = draining(get_wsgi_application())

# A page makes thousands of short-lived objects. By default they set off several collections a
# request, some of which walk everything that has been imported.
gc.freeze()
gc.set_threshold(20_000)
