import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Recording;

/** Records waits.jfr, with one wait of each kind: run "java Waits.java". */
public final class Waits {
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final Object MONITOR = new Object();

    private Waits() {}

    private static void pause() {
        try {
            Thread.sleep(100);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void takeLock() {
        LOCK.lock();
        LOCK.unlock();
    }

    private static void enterMonitor() {
        synchronized (MONITOR) {
            MONITOR.notifyAll();
        }
    }

    private static void awaitLatch() throws InterruptedException {
        new CountDownLatch(1).await(100, TimeUnit.MILLISECONDS);
    }

    private static void readSocket() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, server.getLocalPort());
                Socket peer = server.accept()) {
            InputStream input = client.getInputStream();
            for (int i = 0; i < 3; i++) {
                peer.getOutputStream().write(i);
                input.read();
            }
        }
    }

    private static void descend(int depth) throws Exception {
        if (depth > 0) {
            descend(depth - 1);
        } else {
            readSocket();
        }
    }

    private static void contend() throws InterruptedException {
        Thread locker = new Thread(Waits::takeLock, "locker");
        Thread enterer = new Thread(Waits::enterMonitor, "enterer");
        LOCK.lock();
        synchronized (MONITOR) {
            locker.start();
            enterer.start();
            pause();
        }
        LOCK.unlock();
        locker.join();
        enterer.join();
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.JavaMonitorEnter").withStackTrace().withThreshold(Duration.ofMillis(20));
            recording.enable("jdk.ThreadPark").withStackTrace().withThreshold(Duration.ofMillis(20));
            recording.enable("jdk.SocketRead").withStackTrace().withThreshold(Duration.ZERO);
            recording.enable("jdk.GarbageCollection");
            recording.start();
            contend();
            awaitLatch();
            readSocket();
            descend(100);
            System.gc();
            recording.stop();
            recording.dump(Path.of("waits.jfr"));
        }
    }
}
