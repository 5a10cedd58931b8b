// The service worker. It only shows pushes: it caches nothing, and sees no requests.

addEventListener("push", (event) => {
  const { title, body, icon, tag, url } = event.data.json();
  event.waitUntil(registration.showNotification(title, { body, icon, tag, data: url }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
